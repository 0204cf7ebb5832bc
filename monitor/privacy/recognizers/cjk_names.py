"""Chinese names, by jieba's tagger and the surnames; Japanese and Korean names, by the words beside them."""

import re
from collections.abc import Iterator
from itertools import accumulate

import rjieba

from monitor.privacy.recognizers.name_words import PUBLIC_FIGURES
from monitor.privacy.recognizers.rule import HAN, Rule, find_all, one_of, phrases
from monitor.privacy.spans import Kind, Span

# These are hardly ever the first character of an ordinary word.
_PLAIN_SURNAMES = (
    "王李张刘陈杨赵吴徐孙胡朱郭何罗郑梁宋唐韩冯邓曹彭肖董袁潘蒋蔡杜魏吕沈姚卢姜崔谭廖范贾韦邹孟秦邱尹薛闫"
    "侯郝龚邵覃莫汤邢葛倪聂岳翟殷詹耿俞鲁柳祁裴阮欧凌霍虞柯卓蒲邬窦穆岑佟冉臧滕栾鄢郁奚樊乔庞彦張劉陳楊趙"
    "吳孫羅鄭韓馮鄧蔣呂盧譚蕭萧"
)
_OTHER_SURNAMES = (
    "黄黃周马馬林高谢謝许許曾田于余叶葉程苏蘇丁任钟鍾陆陸汪金石夏付傅方白熊江段雷龙黎史陶贺毛顾万钱严武戴"
    "孔向常温康施文牛安易颜庄章伍申关兰焦左甘祝包宁尚符舒纪梅童毕单季涂苗谷盛曲骆蓝路游辛靳管柴蒙鲍华喻房"
    "屈饶解牟艾尤阳时农司古吉简车项连芦麦褚娄戚景党宫费卜冷晏席卫米柏宗瞿桂全应闵苟边卞姬师仇隋商刁沙荣巫"
    "寇桑郎甄丛仲敖巩明佘池查麻苑迟邝官封谈匡鞠惠荆乐冀胥南班储原燕楚洪赖齐洛言厉"
)
_COMPOUND_SURNAME = one_of("""
    欧阳, 呼延, 歐陽, 司马, 上官, 诸葛, 司徒, 皇甫, 尉迟, 公孙, 慕容, 长孙, 宇文, 夏侯, 令狐, 端木, 南宫,
    轩辕
""")
_SURNAME = f"(?:{_COMPOUND_SURNAME}|[{_PLAIN_SURNAMES}{_OTHER_SURNAMES}])"
_GRAMMAR = (
    "的了是在和与與及或对對说說把被给給让讓向从到为為于以也都就还又已将要想会能请等们吗呢吧啊这那我你他她"
    "它有没不很跟同任称曾因但并去来发问打写做买"
)
_GIVEN = f"(?:(?![{_GRAMMAR}])[{HAN}])"
_COMMON_GIVEN = (
    "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超霞平刚华飞鹏辉玲婷宇浩凯健俊帆旭宁林欣颖慧莉倩雪琳晶燕红梅波斌峰鑫"
    "博亮丹萍薇悦璐瑶昊晨阳三四五"
)
_LAST_IN_A_GIVEN_NAME = (
    "伟芳娜敏磊军勇艳杰娟涛霞刚华鹏辉玲婷宇浩凯健俊旭欣颖慧莉倩琳燕梅斌峰鑫博丹萍薇悦璐瑶昊晨建兴咏"
    "荣志豪宏德忠龙英兰珍秀玉琴轩涵怡琪瑜彤妍铭哲睿航诚仪雯岚媛蕾恒"
)
_ORDINARY_WORDS = phrases("""
    高尔夫, 肯德基, 斯诺克, 比基尼, 萨克斯, 马赛克, 夏威夷, 莫斯科, 连衣裙, 马铃薯, 金字塔, 马拉松, 麦克风,
    文明, 高峰, 高明, 高超, 武林, 石林, 马丁, 黎明, 康健, 安宁, 安静, 余波, 周三, 周四, 周五, 高亮, 温静,
    严明, 简明, 常明, 明明, 杨梅, 高阳, 南宁, 南洋, 向阳, 陆军, 张贴, 王国, 王子, 王朝, 陈述, 陈列, 罗列,
    胡同, 杜绝, 沈阳, 洛阳, 吉林, 桂林, 叶片, 白雪, 金鹏, 高强, 荣华, 官军, 方丹, 方程式, 高峰期, 高质量,
    高性能, 高血压
""")
_NOUN_ENDINGS = "素物官赛周期率性化器式者员品费量度感节日线区"
_TITLE = one_of("""
    先生, 女士, 小姐, 太太, 经理, 經理, 老师, 老師, 医生, 醫生, 大夫, 律师, 教授, 博士, 主任, 总监, 同学,
    师傅, 阿姨, 同志, 护士, 院长, 校长
""")
_LABEL = one_of("""
    我叫, 他叫, 她叫, 名叫, 名字是, 名字叫, 姓名, 联系人, 聯絡人, 收件人, 收货人, 寄件人, 申请人, 负责人,
    持卡人, 户名, 署名, [Nn]ame
""")
_ROLE = one_of("""
    我是, 客户, 客戶, 用户, 患者, 病人, 员工, 同事, 朋友, 学生, 乘客, 业主, 候选人, 儿子, 女儿, 妻子, 丈夫,
    老公, 老婆, 母亲, 父亲, 妈妈, 爸爸, 经理, 老师, 房东, 租客, 告诉, 通知, 联系, 感谢, 提醒, 转给, 发给,
    交给
""")
_FOREIGN_SOUNDS = (
    "阿埃艾爱安奥巴芭拜班邦保鲍贝本比彼宾波伯博布查达戴丹道德登迪蒂丁顿多厄恩尔法菲费芬夫弗福盖冈戈格古哈"
    "海汉赫亨华霍基吉加贾杰金卡凯坎康考柯科克肯库夸奎拉莱赖兰朗劳勒雷蕾里理丽利莉廉林琳隆卢鲁路伦罗洛马玛"
    "迈麦曼梅门蒙米密明摩莫默姆穆纳娜奈南内尼妮涅宁纽努诺欧帕潘佩彭皮珀普齐奇乔切琼丘萨塞赛桑瑟森沙莎舍什"
    "施史舒斯丝松苏索塔泰坦汤特提廷图托瓦万威韦维温文沃乌伍西希锡夏谢辛逊雅亚扬耶伊因尤约泽扎詹兹佐茨朱"
    "怀修申叶甫根底赤缪历士蓬甘耐芙黛茜姬蜜萝柏滕腾彻乃苔岱杜敦朵贡豪侯胡惠娅莲茅沛漠伽珊汀仑昂歇"
)
_FOREIGN_ENDINGS = "斯尔特克德夫森逊顿娜娅丝莉姆恩基奇曼林维诺洛科文因茨莎妮丽马赤底修伦登什普莱"
_SOUND = f"[{_FOREIGN_SOUNDS}]"
_TRANSLITERATED = re.compile(f"{_SOUND}{{2,9}}(?:[一二三四五六七八九十]{{1,2}}世)?")
_PART_OF_FOREIGN_NAME = re.compile(f"{_GIVEN}?{_SOUND}+(?:{_GIVEN}{_SOUND}+)?|{_GIVEN}{{2}}")
_PLACE_ENDING = re.compile("[市省县州区镇村河江湖山岛港国族语人街路站]|公司|大学|地区|王国|帝国")
_FULL_NAME = re.compile(f"{_SURNAME}{_GIVEN}{{1,2}}")
_THREE_CHARACTER_NAME = re.compile(f"{_SURNAME}{_GIVEN}[{_LAST_IN_A_GIVEN_NAME}]")
_CUED = re.compile(
    f"""(?:(?P<label>{_LABEL})["']?[ :=是为]{{0,3}}["']?|{_ROLE}[ :]?)(?={_SURNAME}{_GIVEN})"""
)
_TITLED = re.compile(f"{_TITLE}|总(?![{HAN}])|总(?=[{_GRAMMAR}])")
_KANA = re.compile("[ぁ-ヶ]")
_JAPANESE_NAME = f"(?:[{HAN}々]{{1,4}}[ ]?[{HAN}々]{{1,3}}|[ァ-ヶー・]{{2,14}})"
_AFTER_A_JAPANESE_NAME = one_of("さん, 様(?![々子式]), さま, くん, ちゃん, と申します, といいます")
_KOREAN_NAME = "[김이박최정강조윤장임한오서신권황안송류전홍고문양손배백허유남심노하곽성차주우구민][가-힣]{2}"
_JAPANESE_AND_KOREAN = (
    Rule(
        Kind.NAME,
        rf"(?<![{HAN}お]){_JAPANESE_NAME}(?=[ ]?{_AFTER_A_JAPANESE_NAME})",
        lambda match: not re.search("客|皆|担当|者|患|仕|同|多|模|各|奥", match[0]),
    ),
    Rule(Kind.NAME, rf"(?:名前は|氏名[:は]|名前:|担当の|担当者:)[ ]?(?P<value>{_JAPANESE_NAME})"),
    Rule(
        Kind.NAME,
        rf"(?<![가-힣]){_KOREAN_NAME}(?=[ ]?(?:님|씨|고객님|과장|대리|부장|팀장|선생님))",
        lambda match: match[0] not in ("고객님", "사용자", "이용자", "구매자"),
    ),
    Rule(Kind.NAME, rf"(?:이름은|이름:|성명:|저는(?=[ ]...(?:입니다|이?라고)))[ ]?(?P<value>{_KOREAN_NAME})"),
)


class _Words:
    """jieba's words, looked up by where they start and end."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at: dict[int, tuple[str, str]] = {}
        offset = 0
        for word, tag in rjieba.tag(text):
            self.at[offset] = (word, tag)
            offset += len(word)

    def is_ordinary(self, start: int) -> bool:
        """A dictionary word of two or more characters starts here, and it is no name."""
        word, tag = self.at.get(start, ("", ""))
        is_name = tag.startswith("nr") and _is_tagged_name(word)
        return (
            len(word) > 1 and not is_name and _in_dictionary(word) and not re.match(_COMPOUND_SURNAME, word)
        )

    def is_ordinary_around(self, offset: int) -> bool:
        """As in 联系方式, where the cue 联系 is only the start of a longer word."""
        return self.is_ordinary(next(start for start in range(offset, -1, -1) if start in self.at))

    def edge_of_name(self, dot: int, step: int) -> int:
        """How far a foreign name runs from the dot between its parts, leftwards (-1) or rightwards (1)."""
        side = self.text[dot : dot + 9] if step > 0 else self.text[max(0, dot - 9) : dot][::-1]
        part = _PART_OF_FOREIGN_NAME.match(side)
        return dot + step * len(part[0]) if part else dot

    def name_from(self, start: int) -> int:
        """The end of the name whose surname is at `start`, or `start` when there is none."""
        if not (name := _FULL_NAME.match(self.text, start)):
            return start
        if _TITLED.match(self.text, start + 1):
            return start + 1
        last = name.end() - 1
        takes_next_word = self.is_ordinary(last) or _TITLED.match(self.text, last)
        return last if takes_next_word and len(name[0]) > 2 else name.end()


def _in_dictionary(word: str) -> bool:
    return len(rjieba.cut(word, hmm=False)) == 1


def _is_tagged_name(word: str) -> bool:
    """jieba's dictionary tags many ordinary words as names, such as 谢谢 and 温泉."""
    if word in _ORDINARY_WORDS or not re.match(_SURNAME, word) or len(word) > 4:
        return False
    if len(word) == 2 and _in_dictionary(word):
        return word[0] in _PLAIN_SURNAMES or word[1] in _COMMON_GIVEN
    if len(word) == 4 and _in_dictionary(word):
        return bool(re.match(_COMPOUND_SURNAME, word))
    return not (word[-1] in _NOUN_ENDINGS and _in_dictionary(word))


def find(text: str) -> Iterator[Span]:
    yield from find_all(_JAPANESE_AND_KOREAN, text)
    is_japanese = len(_KANA.findall(text)) > len(re.findall(f"[{HAN}]", text)) / 2
    if is_japanese:
        return
    words = _Words(text)
    for start, end in (
        *_tagged(words),
        *_stranded(words),
        *_cued(words),
        *_titled(words),
        *_transliterated(words),
    ):
        if end > start and text[start:end] not in PUBLIC_FIGURES:
            yield Span(Kind.NAME, start, end)


def _tagged(words: _Words) -> Iterator[tuple[int, int]]:
    for start, (word, tag) in words.at.items():
        next_word, next_tag = words.at.get(start + len(word), ("", ""))
        is_bare_surname = (len(word) == 1 and word in _PLAIN_SURNAMES) or re.fullmatch(
            _COMPOUND_SURNAME, word
        )
        if is_bare_surname:
            if len(next_word) == 1 or next_tag in ("nr", "nrfg", "nz", "ns", "z", "x") or len(word) == 2:
                yield start, words.name_from(start)
        elif len(word) == 1 and word in _OTHER_SURNAMES:
            is_given = next_tag in ("nr", "nrfg", "z", "x") and re.fullmatch(f"{_GIVEN}{{2}}", next_word)
            if is_given and word not in _GRAMMAR:
                yield start, start + 3
        elif tag == "nrfg" and len(word) == 3:
            yield start, start + 3
        elif len(word) > 1 and tag.startswith("nr") and _is_tagged_name(word):
            is_whole = _in_dictionary(word) and len(word) > 2 and not _TITLED.match(word, 1)
            is_cut = len(word) == 2 and len(next_word) == 1 and next_tag not in ("p", "v", "d", "c", "r", "f")
            end = words.name_from(start)
            if not _PLACE_ENDING.fullmatch(next_word):
                yield start, start + len(word) if is_whole else end if is_cut else min(end, start + len(word))


def _stranded(words: _Words) -> Iterator[tuple[int, int]]:
    """Names that the tagger misses because they open with a word, as 黎国 opens 黎国辉."""
    starts = set(accumulate(map(len, rjieba.cut(words.text, hmm=False)), initial=0))
    for name in _THREE_CHARACTER_NAME.finditer(words.text):
        if {name.start(), name.end() - 1, name.end()} <= starts:
            yield name.span()


def _cued(words: _Words) -> Iterator[tuple[int, int]]:
    for cue in _CUED.finditer(words.text):
        if (start := cue.end()) not in words.at and words.is_ordinary_around(start):
            continue
        end = words.name_from(start)
        stands_alone = not re.match(f"[{HAN}]", words.text[end : end + 1])
        is_labelled = cue["label"] and (stands_alone or "叫" in cue["label"])
        if not _TITLED.match(words.text, start + 1) and (is_labelled or not words.is_ordinary(start)):
            is_word = words.text[start] not in _PLAIN_SURNAMES and words.is_ordinary(start + 1)
            yield start, start if is_word and not is_labelled else end


def _titled(words: _Words) -> Iterator[tuple[int, int]]:
    for title in _TITLED.finditer(words.text):
        end = title.start()
        for start in range(max(0, end - 4), end):
            is_shaped = re.fullmatch(f"{_SURNAME}{_GIVEN}{{0,2}}", words.text[start:end])
            is_word = words.is_ordinary(start) and start + len(words.at[start][0]) <= end
            if is_shaped and start in words.at and not is_word and words.text[start:end] not in "向和任":
                yield start, end
                break


def _is_foreign_name(word: str) -> bool:
    """The dictionary tags loanwords such as 马拉松 as names too, but they seldom end as names do."""
    return len(word) > 2 and word[-1] in _FOREIGN_ENDINGS and word not in _ORDINARY_WORDS


def _transliterated(words: _Words) -> Iterator[tuple[int, int]]:
    for name in _TRANSLITERATED.finditer(words.text):
        start, end = name.span()
        tags = [words.at[offset][1] for offset in range(start, end) if offset in words.at]
        is_one_word = words.at.get(start, ("", ""))[0] == name[0]
        if is_one_word:
            is_name = tags in (["nrt"], ["nr"]) and _is_foreign_name(name[0])
        else:
            is_name = len(name[0]) > 2 and any(tag.startswith("nr") for tag in tags)
        if is_name and not _PLACE_ENDING.match(words.text, end):
            yield start, end
    for dot in re.finditer(f"(?<=[{HAN}])[·・•‧](?=[{HAN}])", words.text):
        start, end = words.edge_of_name(dot.start(), -1), words.edge_of_name(dot.end(), 1)
        if start < dot.start() and dot.end() < end:
            yield start, end
