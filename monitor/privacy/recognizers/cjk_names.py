"""Chinese names, by a tagger and the surnames; Japanese and Korean names, by the words beside them."""

import re
from collections.abc import Iterator
from functools import cache

from monitor.privacy.failure import Deadline
from monitor.privacy.recognizers.lac import Lac
from monitor.privacy.recognizers.name_words import PUBLIC_FIGURES
from monitor.privacy.recognizers.rule import HAN, Rule, find_all, one_of
from monitor.privacy.spans import Kind, Span

_SURNAMES = (
    "王李张刘陈杨赵吴徐孙胡朱郭何罗郑梁宋唐韩冯邓曹彭肖董袁潘蒋蔡杜魏吕沈姚卢姜崔谭廖范贾韦邹孟秦邱尹薛闫"
    "侯郝龚邵覃莫汤邢葛倪聂岳翟殷詹耿俞鲁柳祁裴阮欧凌霍虞柯卓蒲邬窦穆岑佟冉臧滕栾鄢郁奚樊乔庞彦張劉陳楊趙"
    "吳孫羅鄭韓馮鄧蔣呂盧譚蕭萧"
    "黄黃周马馬林高谢謝许許曾田于余叶葉程苏蘇丁任钟鍾陆陸汪金石夏付傅方白熊江段雷龙黎史陶贺毛顾万钱严武戴"
    "孔向常温康施文牛安易颜庄章伍申关兰焦左甘祝包宁尚符舒纪梅童毕单季涂苗谷盛曲骆蓝路游辛靳管柴蒙鲍华喻房"
    "屈饶解牟艾尤阳时农司古吉简车项连芦麦褚娄戚景党宫费卜冷晏席卫米柏宗瞿桂全应闵苟边卞姬师仇隋商刁沙荣巫"
    "寇桑郎甄丛仲敖巩明佘池查麻苑迟邝官封谈匡鞠惠荆乐冀胥南班储原燕楚洪赖齐洛言厉"
)
_COMPOUND_SURNAME = one_of("""
    欧阳, 呼延, 歐陽, 司马, 上官, 诸葛, 司徒, 皇甫, 尉迟, 公孙, 慕容, 长孙, 宇文, 夏侯, 令狐, 端木, 南宫,
    轩辕
""")
_SURNAME = f"(?:{_COMPOUND_SURNAME}|[{_SURNAMES}])"
_GRAMMAR = (
    "的了是在和与與及或对對说說把被给給让讓向从到为為于以也都就还又已将要想会能请等们吗呢吧啊这那我你他她"
    "它有没不很跟同任称曾因但并去来发问打写做买"
)
_GIVEN = f"(?:(?![{_GRAMMAR}])[{HAN}])"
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
    老公, 老婆, 母亲, 父亲, 妈妈, 爸爸, 房东, 租客, 告诉, 通知, 提醒, 回复, 转给, 发给, 交给, 寄给
""")
_INTRODUCED = re.compile(f"(?:{_ROLE}|{_LABEL})[ :]?(?P<name>{_SURNAME}{_GIVEN}{{1,2}})")
_LABELLED = re.compile(
    f"""{_LABEL}["']?[ :=是为]{{0,3}}["']?(?P<name>{_SURNAME}{_GIVEN}{{1,2}})(?![{HAN}])"""
)
_CLOSING_TITLE = re.compile(f"(?<=.)(?:{_TITLE}|总|公主|王子|国王|将军|伯爵)$")
_HAN = re.compile(f"[{HAN}]")
_NAME = re.compile(f"[{HAN}]+(?:[·・•‧][{HAN}]+)*")
_THING_AFTER = re.compile(
    one_of(
        "变换, 定理, 定律, 公式, 算法, 方程, 函数, 分布, 距离, 系数, 效应, 矩阵, 数列, 级数, 帝国, 王朝, 神庙"
    )
)
# A name is a run of characters that are all possibly part of one, and of which one is likely to be.
_POSSIBLE, _LIKELY = 0.25, 0.45
_WEIGHT_OF_AN_INTRODUCTION = 8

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


_lac = cache(Lac)  # Loaded when Chinese is first met.


def find(text: str, deadline: Deadline) -> Iterator[Span]:
    yield from find_all(_JAPANESE_AND_KOREAN, text)
    is_japanese = len(_KANA.findall(text)) > len(_HAN.findall(text)) / 2
    if not is_japanese:
        yield from (Span(Kind.NAME, *name.span("name")) for name in _LABELLED.finditer(text))
        yield from _tagged(text, deadline)


def _tagged(text: str, deadline: Deadline) -> Iterator[Span]:
    chances = _lac().name_chances(text, deadline)
    for name in _INTRODUCED.finditer(text):
        chances[slice(*name.span("name"))] *= _WEIGHT_OF_AN_INTRODUCTION
    for run in re.finditer(b"\1+", (chances > _POSSIBLE).tobytes()):
        for name in _NAME.finditer(text, *run.span()):
            start, end = name.span()
            is_thing = name[0] in PUBLIC_FIGURES or _THING_AFTER.match(text, end)
            if chances[start:end].max() > _LIKELY and not is_thing:
                yield Span(Kind.NAME, start, start + len(_CLOSING_TITLE.sub("", name[0])))
