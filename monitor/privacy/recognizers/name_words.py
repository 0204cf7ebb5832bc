"""The words around a name, and the words that only look like one."""

from monitor.privacy.recognizers.rule import phrases

# What follows one of these is a name, whatever it looks like.
TITLES_IF_CAPITALISED = phrases("""
    ms, miss, mx, sr, rev, lt, professor, president, senator, governor, mayor, sheikh, imam, rabbi, pastor
""")
TITLES = TITLES_IF_CAPITALISED | phrases("""
    mr, mrs, dr, drs, prof, herr, frau, monsieur, madame, mme, mlle, señor, señora, sra, signor, signora,
    dott, shri, smt, sgt, capt
""")
INTRODUCTIONS = phrases("""
    my name is, my name s, his name is, her name is, their name is, first name is, last name is,
    full name is, surname is, maiden name is, maiden name was, name s, me llamo, mi nombre es, je m appelle,
    ich heiße, ich heisse, mein name ist, mi chiamo, meu nome é, me chamo, ik heet, mijn naam is, меня зовут,
    nama saya, tên tôi là, tôi tên là, nazywam się, jag heter, benim adım, اسمي, मेरा नाम
""")
# Labels of fields, which count only before a colon or an equals sign.
NAME_FIELDS = phrases("""
    first name, firstname, last name, lastname, full name, fullname, given name, givenname, family name,
    familyname, middle name, maiden name, surname, forename, fname, lname, customer name, customername,
    patient name, patientname, contact name, contactname, legal name, employee name, holder name, cardholder,
    name on card, vorname, nachname, prénom, apellido, apellidos, cognome, sobrenome
""")
PERSON_FIELDS = phrases("""
    name, displayname, nickname, nombre, nom, nome, naam, from, to, cc, bcc, attn, author, owner, assignee,
    reporter, sender, recipient, contact, customer, patient, client, guest, passenger, employee, manager,
    applicant, candidate, student, tenant, beneficiary, payee, holder, signed, by, attendees, participants,
    spouse, kin, caller, driver, reviewer, names, member, insured, witness
""")
# After these, a word is a name unless it is an ordinary one.
PERSON_CUES = phrases("""
    hi, hello, hey, dear, hiya, hola, bonjour, hallo, ciao, olá, liebe, lieber, sister, brother, mom, mum,
    mother, dad, father, son, daughter, wife, husband, partner, friend, girlfriend, boyfriend, gf, bf,
    fiance, fiancee, fiancé, fiancée, cousin, aunt, auntie, uncle, niece, nephew, grandma, grandpa, grandson,
    granddaughter, grandmother, grandfather, neighbor, neighbour, roommate, flatmate, colleague, coworker,
    boss, landlord, landlady, teacher, nurse, doctor, officer, therapist, patient, my manager, my ex, my kid,
    call me, goes by, under the name, name is, signed by, on behalf of, attn, ich bin, je suis, soy, sono
""")
SIGN_OFFS = phrases("""
    regards, thanks, thank you, thx, sincerely, cheers, best, best wishes, yours, faithfully, truly, warmly,
    love, signed, grüße, grüßen, gruß, cordialement, saludos, atentamente
""")
# After or before these, a word is a name if it could be one.
HINTS = phrases("""
    tell, told, ask, asked, thank, thanks, thx, ping, cc, remind, invite, invited, email, emailed, call,
    called, text, texted, message, contact, meet, met, says, said, prophet, president, senator, coach,
    minister, secretary, judge, chairman, spokesman, sir, chef, congrats, congratulations, morning,
    according to, with, w, by, welcome, named, this is, i am, i m, im, it s, its, customer, client, tenant,
    employee, manager, student, guest, passenger, applicant, candidate, agent, rep, driver, assigned to,
    assign to, spoke to, talk to, talked to, speak to, reply to, letter to, email to, note to, forward to,
    it to, this to, congratulate, sorry, wish, let, per
""")
HINTS_AFTER = phrases("""
    said, says, wrote, writes, asked, asks, told, called, replied, emailed, texted, mentioned, wants, thinks,
    complained, lives, joined, phoned, explained, was born, agreed, reported, here, who, stated, added, noted,
    argued, claimed, announced, suggested, spoke, likes, loves, hates, knows, died, married, himself, herself,
    and i, and me, from accounting, from hr, from billing, from support, from accounts, is my, from sales
""")
BEFORE_A_VERB = phrases("then, and, or, please, to")
ARTICLES = phrases("a, an")
PRONOUNS = phrases("he, she, him, his, her")
PLACE_CUES = phrases("to, from, of, visit, visiting, around, via, destination, origin, city, town")
PRODUCT_CUES = phrases("on, via, into, install, run, running, uses, our, your, my, this")
TOOL_CUES = phrases("with, w, by, per, call, client, agent, driver")
# A persona that the prompt gives the model is nobody's personal data.
PERSONA_CUES = phrases("""
    you are, you re, your name is, act as, assistant named, assistant called, bot named, bot called
""")
# Beside these, a lone name belongs to a place, a firm or an idea.
PLACE_PREFIXES = phrases("san, são, st, saint, los, las, fort, lake, mount, hurricane")
THINGS_BEFORE = PLACE_PREFIXES | phrases(
    "the, a, an, in, at, near, santa, new, port, downtown, import, using, use"
)
THINGS_AFTER = phrases("""
    inc, ltd, orchestra, motors, industries, systems, labs, capital, partners, associates, holdings, agency,
    llc, gmbh, corp, co, company, group, bank, university, college, school, hospital, institute, foundation,
    museum, airport, station, hotel, street, st, avenue, road, square, bridge, river, island, islands,
    county, city, valley, bay, beach, center, centre, algorithm, optimizer, optimiser, theorem, law, laws,
    equation, equations, sequence, series, transform, distribution, test, method, model, principle, effect,
    paradox, disease, syndrome, prize, award, act, index, ratio, notation, chart, diagram, simulation,
    filter, chain, matrix, distance, correlation, constant, number, numbers, style, format, case, scale,
    library, api, sdk, equilibrium, correlations, cycle, coefficient, inequality, function, regression
""")
TOOLS = phrases("""
    json, yaml, html, sql, csv, xml, api, python, java, javascript, typescript, kotlin, django, linux, ubuntu,
    debian, docker, kubernetes, kafka, redis, postgres, github, pandas, numpy, laravel, prisma, heroku,
    tailwind, svelte, vite, deno, numba, keras, jupyter, matplotlib, seaborn, grafana, terraform, ansible,
    nginx, pytorch, vercel, pydantic, supabase
""")
# Near a tool or a word like one of these, an unfamiliar word is a tool too.
SOFTWARE_TALK = phrases("""
    compile, compiler, runtime, json, api, plugin, sql, algorithm, debug, localhost, javascript, config, git,
    async, boolean, regex, css, npm, backend, linux, parser, cache, syntax, query, deploy, latency, database
""")
NEVER_NAMES = TOOLS | phrases("""
    add, edit, press, skip, carry, roll, reason, valid, unique, author, general, early, loan, tab, tone,
    trace, greet, emit, forum, math, male, odd, alpha, beta, delta, theta, safari, echo, ping, yoga, tea,
    monday, tuesday, wednesday, thursday, friday, saturday, sunday, january, february, march, july,
    september, october, november, december, feb, mar, apr, jul, aug, sep, sept, oct, nov, dec, mon, tue,
    tues, wed, thu, thur, thurs, fri, sat, hi, hey, hello, dear, thanks, thx, ok, okay, lol, pls, plz, im,
    ive, dont, cant, wont, didnt, doesnt, isnt, thats, yes, sir, madam, mr, mrs, ms, miss, dr, prof, jr, sr,
    user, assistant, system, human, customer, client, agent, team, support, admin, bot, everyone, null, none,
    nil, true, false, unknown, string, str, int, text, varchar, optional, required, name, markdown, url, id,
    chatgpt, openai, gpt, llama, mistral, anthropic, jira, figma, shopify, okta, lorem, ipsum, foo, bar, baz,
    english, french, german, spanish, christmas, god, server, page, price, case, link, line, list, job, said,
    hola, bonjour, hallo, ciao, gracias, merci, danke, bitte, herr, frau, monsieur, madame, señor, señora,
    phd, md, celsius, fahrenheit
""")
# After a given name, these are surnames after all.
PLAIN_SURNAMES = phrases("page, price, case, link, french, english, early, law")
# These are far more often a product, a month or a placeholder than a person.
SELDOM_PEOPLE = phrases("""
    april, may, june, august, jan, jun, will, min, claude, gemini, alexa, siri, cortana, watson, jenkins,
    ada, ruby, perl, pascal, haskell, erlang, jekyll, selenium, celery, sphinx, apollo, ford, dell, tesla,
    disney, nike, ikea, kindle, nobel, kelvin, morse, monte, carlo, caesar, santa, london, paris
""")
ALSO_PLACES = phrases("""
    victoria, georgia, virginia, carolina, florence, charlotte, austin, dallas, houston, orlando, madison,
    lincoln, washington, jackson, sofia, sydney, adelaide, santiago, jordan, harvard, stanford, oxford,
    cambridge, berlin, milan, vienna, geneva, denver, boston, phoenix, brooklyn, india, kenya, asia, israel,
    savannah, valencia, chelsea, hudson, dakota, palo, alto
""")
# These need a surname, a cue or the model's word.
ALSO_THINGS = (
    SELDOM_PEOPLE
    | ALSO_PLACES
    | phrases("""
    max, alice, bob, travis, julia, cassandra, hugo, jasmine, athena, aurora, luna, nova, sierra, mercedes,
    oscar, emmy, allen, phillips, chad
""")
)
# Prompts about these people hold no personal data, and make no sense without them.
PUBLIC_FIGURES = phrases("""
    albert einstein, isaac newton, marie curie, charles darwin, nikola tesla, thomas edison, galileo galilei,
    alan turing, ada lovelace, stephen hawking, richard feynman, niels bohr, sigmund freud, karl marx,
    adam smith, john maynard keynes, immanuel kant, friedrich nietzsche, rené descartes, william shakespeare,
    jane austen, charles dickens, mark twain, ernest hemingway, leo tolstoy, fyodor dostoevsky,
    george orwell, virginia woolf, emily dickinson, edgar allan poe, oscar wilde, robert frost,
    agatha christie, franz kafka, maya angelou, mary shelley, walt whitman, dr seuss, leonardo da vinci,
    vincent van gogh, pablo picasso, claude monet, frida kahlo, ludwig van beethoven,
    wolfgang amadeus mozart, johann sebastian bach, napoleon bonaparte, julius caesar, abraham lincoln,
    george washington, thomas jefferson, benjamin franklin, winston churchill, mahatma gandhi,
    nelson mandela, martin luther king, martin luther, queen victoria, genghis khan, christopher columbus,
    neil armstrong, rosa parks, florence nightingale,
    sherlock holmes, harry potter, einstein, newton, darwin, galileo, turing, freud, marx,
    keynes, kant, nietzsche, descartes, shakespeare, austen, dickens, hemingway, tolstoy, dostoevsky, orwell,
    tolkien, picasso, van gogh, monet, rembrandt, michelangelo, beethoven, mozart, bach, chopin, napoleon,
    cleopatra, churchill, gandhi, mandela, socrates, plato, aristotle, confucius, pythagoras, euclid,
    archimedes, hamlet, macbeth, buddha, fibonacci, dijkstra, euler, bayes, 李白, 杜甫, 苏轼,
    白居易, 王维, 王安石, 欧阳修, 屈原, 陶渊明,
    李清照, 孔子, 孟子, 老子, 庄子, 鲁迅, 曹雪芹, 诸葛亮, 秦始皇, 爱因斯坦, 牛顿, 莎士比亚
""")
