# Words that belong to no one language; `languages/` has the others. Every entry is read as text, `no` and `null` too.
# A change here changes what is redacted, so raise RULES_VERSION in redactor.py with it.

# --- Names in alphabetic scripts, in lower case ---

# Near a tool or a word like one of these, an unfamiliar word is a tool too.
software_talk: [
  compile, compiler, runtime, json, api, plugin, sql, algorithm, debug, localhost, javascript, config, git,
  async, boolean, regex, css, npm, backend, linux, parser, cache, syntax, query, deploy, latency, database,
]
never_names: [
  add, edit, press, skip, carry, roll, reason, valid, unique, author, general, early, loan, tab, tone, trace,
  greet, emit, forum, math, male, odd, alpha, beta, delta, theta, safari, echo, ping, yoga, tea, monday,
  tuesday, wednesday, thursday, friday, saturday, sunday, january, february, march, july, september, october,
  november, december, feb, mar, apr, jul, aug, sep, sept, oct, nov, dec, mon, tue, tues, wed, thu, thur,
  thurs, fri, sat, hi, hey, hello, dear, thanks, thx, ok, okay, lol, pls, plz, im, ive, dont, cant, wont,
  didnt, doesnt, isnt, thats, yes, sir, madam, mr, mrs, ms, miss, dr, prof, jr, sr, user, assistant, system,
  human, customer, client, agent, team, support, admin, bot, everyone, null, none, nil, true, false, unknown,
  string, str, int, text, varchar, optional, required, name, markdown, url, id, chatgpt, openai, gpt, llama,
  mistral, anthropic, jira, figma, shopify, okta, lorem, ipsum, foo, bar, baz, english, french, german,
  spanish, christmas, god, server, page, price, case, link, line, list, job, said, hola, bonjour, hallo, ciao,
  gracias, merci, danke, bitte, herr, frau, monsieur, madame, señor, señora, phd, md, celsius, fahrenheit,
]
# After a given name, these are surnames after all.
plain_surnames: [page, price, case, link, french, english, early, law]
# These are far more often a product, a month or a placeholder than a person.
seldom_people: [
  april, may, june, august, jan, jun, will, min, claude, gemini, alexa, siri, cortana, watson, jenkins, ada,
  ruby, perl, pascal, haskell, erlang, jekyll, selenium, celery, sphinx, apollo, ford, dell, tesla, disney,
  nike, ikea, kindle, nobel, kelvin, morse, monte, carlo, caesar, santa, london, paris,
]
also_places: [
  victoria, georgia, virginia, carolina, florence, charlotte, austin, dallas, houston, orlando, madison,
  lincoln, washington, jackson, sofia, sydney, adelaide, santiago, jordan, harvard, stanford, oxford,
  cambridge, berlin, milan, vienna, geneva, denver, boston, phoenix, brooklyn, india, kenya, asia, israel,
  savannah, valencia, chelsea, hudson, dakota, palo, alto,
]
# These need a surname, a cue or the model's word.
also_things: [
  max, alice, bob, travis, julia, cassandra, hugo, jasmine, athena, aurora, luna, nova, sierra, mercedes,
  oscar, emmy, allen, phillips, chad,
]
# Prompts about these people hold no personal data, and make no sense without them.
public_figures: [
  albert einstein, isaac newton, marie curie, charles darwin, nikola tesla, thomas edison, galileo galilei,
  alan turing, ada lovelace, stephen hawking, richard feynman, niels bohr, sigmund freud, karl marx,
  adam smith, john maynard keynes, immanuel kant, friedrich nietzsche, rené descartes, william shakespeare,
  jane austen, charles dickens, mark twain, ernest hemingway, leo tolstoy, fyodor dostoevsky, george orwell,
  virginia woolf, emily dickinson, edgar allan poe, oscar wilde, robert frost, agatha christie, franz kafka,
  maya angelou, mary shelley, walt whitman, dr seuss, leonardo da vinci, vincent van gogh, pablo picasso,
  claude monet, frida kahlo, ludwig van beethoven, wolfgang amadeus mozart, johann sebastian bach,
  napoleon bonaparte, julius caesar, abraham lincoln, george washington, thomas jefferson, benjamin franklin,
  winston churchill, mahatma gandhi, nelson mandela, martin luther king, martin luther, queen victoria,
  genghis khan, christopher columbus, neil armstrong, rosa parks, florence nightingale, sherlock holmes,
  harry potter, einstein, newton, darwin, galileo, turing, freud, marx, keynes, kant, nietzsche, descartes,
  shakespeare, austen, dickens, hemingway, tolstoy, dostoevsky, orwell, tolkien, picasso, van gogh, monet,
  rembrandt, michelangelo, beethoven, mozart, bach, chopin, napoleon, cleopatra, churchill, gandhi, mandela,
  socrates, plato, aristotle, confucius, pythagoras, euclid, archimedes, hamlet, macbeth, buddha, fibonacci,
  dijkstra, euler, bayes, 李白, 杜甫, 苏轼, 白居易, 王维, 王安石, 欧阳修, 屈原, 陶渊明, 李清照, 孔子, 孟子,
  老子, 庄子, 鲁迅, 曹雪芹, 诸葛亮, 秦始皇, 爱因斯坦, 牛顿, 莎士比亚,
]
# These belong to a name only if more of it follows.
particles: [van, von, der, den, de, del, della, di, da, dos, das, du, la, le, ten, ter, bin, binti, al, el,
  los, las, zur, zu, do, بن, بنت, ابن, عبد, ال, ابو]
after_a_subject: [is, was, has, had, will, would, can, could, did, does, and, or, also, from, made]

# --- Chinese names ---

# Each character is one.
chinese_surnames: [
  王李张刘陈杨赵吴徐孙胡朱郭何罗郑梁宋唐韩冯邓曹彭肖董袁潘蒋蔡杜魏吕沈姚卢姜崔谭廖范贾韦邹孟秦邱尹薛闫,
  侯郝龚邵覃莫汤邢葛倪聂岳翟殷詹耿俞鲁柳祁裴阮欧凌霍虞柯卓蒲邬窦穆岑佟冉臧滕栾鄢郁奚樊乔庞彦張劉陳楊趙,
  吳孫羅鄭韓馮鄧蔣呂盧譚蕭萧黄黃周马馬林高谢謝许許曾田于余叶葉程苏蘇丁任钟鍾陆陸汪金石夏付傅方白熊江段,
  雷龙黎史陶贺毛顾万钱严武戴孔向常温康施文牛安易颜庄章伍申关兰焦左甘祝包宁尚符舒纪梅童毕单季涂苗谷盛曲,
  骆蓝路游辛靳管柴蒙鲍华喻房屈饶解牟艾尤阳时农司古吉简车项连芦麦褚娄戚景党宫费卜冷晏席卫米柏宗瞿桂全应,
  闵苟边卞姬师仇隋商刁沙荣巫寇桑郎甄丛仲敖巩明佘池查麻苑迟邝官封谈匡鞠惠荆乐冀胥南班储原燕楚洪赖齐洛言,
  厉,
]
# No given name has one of these characters.
chinese_grammar: [
  的了是在和与與及或对對说說把被给給让讓向从到为為于以也都就还又已将要想会能请等们吗呢吧啊这那我你他她,
  它有没不很跟同任称曾因但并去来发问打写做买,
]
chinese_compound_surnames: [
  欧阳, 呼延, 歐陽, 司马, 上官, 诸葛, 司徒, 皇甫, 尉迟, 公孙, 慕容, 长孙, 宇文, 夏侯, 令狐, 端木, 南宫, 轩辕,
]
chinese_titles: [
  先生, 女士, 小姐, 太太, 经理, 經理, 老师, 老師, 医生, 醫生, 大夫, 律师, 教授, 博士, 主任, 总监, 同学, 师傅,
  阿姨, 同志, 护士, 院长, 校长,
]
chinese_name_labels: [
  我叫, 他叫, 她叫, 名叫, 名字是, 名字叫, 姓名, 联系人, 聯絡人, 收件人, 收货人, 寄件人, 申请人, 负责人,
  持卡人, 户名, 署名, '[Nn]ame',
]
chinese_roles: [
  我是, 客户, 客戶, 用户, 患者, 病人, 员工, 同事, 朋友, 学生, 乘客, 业主, 候选人, 儿子, 女儿, 妻子, 丈夫,
  老公, 老婆, 母亲, 父亲, 妈妈, 爸爸, 房东, 租客, 告诉, 通知, 提醒, 回复, 转给, 发给, 交给, 寄给,
]
# Before these, a name belongs to an idea or a place.
chinese_things_after: [
  变换, 定理, 定律, 公式, 算法, 方程, 函数, 分布, 距离, 系数, 效应, 矩阵, 数列, 级数, 帝国, 王朝, 神庙,
]

# --- Addresses. An entry is a regular expression, in which a space is optional ---

always_a_street: [street, st, avenue, ave, road, rd, boulevard, blvd, lane, ln, crescent, terrace, pkwy, hwy]
often_a_street: [
  drive, dr, court, ct, place, pl, way, circle, cir, close, square, sq, parkway, highway, trail, gardens,
  grove, mews, row, walk, hill, park, parade, loop, alley, plaza, heights, ridge, rise, view, green, quay,
  wharf, crossing, cove, pike, path, run, point, bend, esplanade, marg, nagar, cres, tce, ter, broadway, av,
]
before_a_street_name: [
  rue, avenue, 'av\.?', 'avda\.?', boulevard, bd, chemin, impasse, allée, quai, place, calle, c/, avenida,
  paseo, plaza, carrera, camino, rua, travessa, praça, alameda, via, viale, piazza, corso, vicolo, 'ul\.',
  ulica, jalan, 'jl\.', đường, 'ул\.', улица, проспект,
]
street_endings: [
  'stra(?:ß|ss)e', 'str\.?', weg, platz, allee, gasse, damm, ufer, straat, laan, gracht, plein, kade, gatan,
  vägen, gata, veien, vej, gade, katu, vegur, utca,
]
parts_of_a_building: [
  apt, apartment, suite, ste, unit, flat, floor, fl, room, building, bldg, block, blk, plot, piso, apto,
]

# --- Accounts ---

impersonal_accounts: [
  user, username, users, admin, administrator, root, ubuntu, me, you, name, test, guest, app, shared, public,
  default, runner, node, postgres, ec2-user, string, str, none, null, required, example, foo, dev, deploy, pi,
  here, channel, everyone, team, mention, mentions, handle, support, your_username, myuser,
]

# --- Surrogates. Their order decides which one a value gets ---

surrogate_onsets: [
  Bal, Brev, Calv, Crev, Delv, Dorv, Drev, Elv, Falk, Ferv, Galv, Gorv, Halv, Helv, Isv, Jorv, Kelv, Korv,
  Lorv, Malv, Merv, Nerv, Norv, Olv, Orv, Pelv, Quev, Relv, Rov, Selv, Sorv, Talv, Torv, Ulv, Valk, Velt,
  Welv, Yorv, Zalv, Zev,
]
surrogate_middles: [
  ar, as, ed, em, er, es, ir, is, od, om, or, os, um, ur, us, ab, ad, ag, ap, eb, eg, ep, ib, id, ig, ip, ob,
  og, ub, ud,
]
surrogate_endings: [a, o, ia, io, en, in, on, is, ek, ic, et, ey, ow, an, by, ard, ett, ino, ova, sen]
