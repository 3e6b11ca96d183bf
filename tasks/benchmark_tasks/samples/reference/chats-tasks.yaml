# Questions on chats.jsonl. Model-written and model-labelled; see README.md before changing them.
- id: school
  behaviour: single-conversation
  type: text
  question: "Where do I take my Portuguese lessons?"
  answer: ["the Calloway Institute", "Calloway"]
  evidence: ["lessons at the Calloway Institute"]
- id: podcast
  behaviour: assistant-said
  type: text
  question: "Which podcast did you recommend?"
  answer: ["Janela Aberta"]
  evidence: ["Try the podcast Janela Aberta"]
- id: cello-costs
  behaviour: multi-conversation
  type: text
  question: "How much have I spent on the cello, its strings and its bow altogether?"
  answer: ["$955", "955 dollars"]
  evidence: ["a used cello this morning for $650", "$95 for the set", "a new bow for $210"]
- id: cello-day
  behaviour: temporal
  type: text
  question: "On what date did I buy my cello?"
  answer: ["12 October 2024", "12 October", "October 12"]
  evidence: ["I bought a used cello this morning"]
- id: class-day
  behaviour: knowledge-update
  type: text
  question: "Which day of the week is my Portuguese class?"
  answer: ["Wednesday", "Wednesdays"]
  evidence: ["They're on Mondays", "Portuguese has switched to Wednesdays"]
- id: mother
  behaviour: unanswerable
  type: text
  question: "What is my mum's name?"
  answer: []
- id: plot
  behaviour: single-conversation
  type: text
  question: "What number is our allotment?"
  answer: ["27", "plot 27"]
  evidence: ["Plot 27, right by the railway"]
- id: variety
  behaviour: assistant-said
  type: text
  question: "What kind of garlic did you tell me to grow?"
  answer: ["Morvan Red"]
  evidence: ["The variety Morvan Red"]
- id: term-costs
  behaviour: multi-conversation
  type: text
  question: "How much have I paid for Portuguese classes in total?"
  answer: ["$570", "570 dollars"]
  evidence: ["the term cost $180", "I paid $195 this time", "$195 again"]
- id: fall-day
  behaviour: temporal
  type: text
  question: "On what date did I hurt my wrist?"
  answer: ["17 January 2025", "17 January", "January 17"]
  evidence: ["I slipped on the ice outside the post office yesterday"]
- id: employer
  behaviour: knowledge-update
  type: text
  question: "Which company do I work for?"
  answer: ["Bellwether Foods", "Bellwether"]
  evidence: ["a dispatcher at Norrow Freight", "a route planner job at Bellwether Foods", "I got the job"]
- id: salary
  behaviour: unanswerable
  type: text
  question: "What is my salary at Bellwether Foods?"
  answer: []
- id: herb
  behaviour: single-conversation
  type: text
  question: "Which herb can't I stand?"
  answer: ["coriander", "cilantro"]
  evidence: ["No coriander, please"]
- id: simmer
  behaviour: assistant-said
  type: text
  question: "How long did you say to simmer the chickpeas?"
  answer: ["12 minutes", "12"]
  evidence: ["simmer for 12 minutes"]
- id: car-costs
  behaviour: multi-conversation
  type: text
  question: "What did the car's brakes and battery cost together?"
  answer: ["$580", "580 dollars"]
  evidence: ["wants $420 for the brakes", "a $160 battery"]
- id: sale-day
  behaviour: temporal
  type: text
  question: "On what date did we sell the car?"
  answer: ["22 March 2025", "22 March", "March 22"]
  evidence: ["We sold the Skoda yesterday"]
- id: boss
  behaviour: knowledge-update
  type: text
  question: "Who is my boss?"
  answer: ["Kwame Lindo", "Kwame", "Lindo"]
  evidence: ["Her name is Ingrid Sattler", "reporting to someone called Kwame Lindo"]
- id: quist-fee
  behaviour: unanswerable
  type: text
  question: "How much does Mr. Quist charge for a lesson?"
  answer: []
- id: mechanic
  behaviour: single-conversation
  type: text
  question: "Who did we use as our mechanic?"
  answer: ["Petrakis Motors", "Petrakis"]
  evidence: ["It's Petrakis Motors"]
- id: cutoff
  behaviour: assistant-said
  type: text
  question: "What cut-off time did you give me for coffee?"
  answer: ["1 pm", "1pm", "13:00", "after 1 pm", "no caffeine after 1 pm"]
  evidence: ["no caffeine after 1 pm"]
- id: gooseberries
  behaviour: multi-conversation
  type: text
  question: "How many gooseberry bushes have I planted?"
  answer: ["3"]
  evidence: ["two gooseberry bushes", "one more gooseberry"]
- id: days-month
  behaviour: temporal
  type: text
  question: "In which month did I stop working nights?"
  answer: ["November", "November 2024"]
  evidence: ["I went on day shifts today at last"]
- id: teacher
  behaviour: knowledge-update
  type: text
  question: "Who teaches me the cello these days?"
  answer: ["Mr. Quist", "Quist"]
  evidence: ["Mrs. Halloran, who charges $40 a lesson", "a former pupil of hers, Mr. Quist"]
- id: airline
  behaviour: unanswerable
  type: text
  question: "Which airline did we fly to Portugal with?"
  answer: []
- id: hedgehog
  behaviour: single-conversation
  type: text
  question: "What name did my niece give the hedgehog?"
  answer: ["Admiral"]
  evidence: ["has named him Admiral"]
- id: book
  behaviour: assistant-said
  type: text
  question: "What was the book you suggested for my dad?"
  answer: ["The Keeper's Arithmetic"]
  evidence: ["a memoir called The Keeper's Arithmetic"]
- id: garlic-lost
  behaviour: multi-conversation
  type: text
  question: "How many fewer garlic bulbs did I harvest than the cloves I planted?"
  answer: ["6"]
  evidence: ["Planted 40 cloves of garlic", "got 34 good bulbs"]
- id: break
  behaviour: temporal
  type: text
  question: "How many weeks after my fall did I play the cello again?"
  answer: ["3 weeks", "3", "21 days"]
  evidence: ["I slipped on the ice outside the post office yesterday", "I played the cello again today"]
- id: rent
  behaviour: knowledge-update
  type: text
  question: "How much is our rent?"
  answer: ["$1,240", "1240", "1,240 dollars"]
  evidence: ["We pay $1,150 a month", "put our rent up to $1,240"]
- id: deposit
  behaviour: unanswerable
  type: text
  question: "How much was the deposit on Tallow Barn?"
  answer: []
- id: father
  behaviour: single-conversation
  type: text
  question: "What did my father do for a living?"
  answer: ["lighthouse engineer"]
  evidence: ["He's a retired lighthouse engineer"]
- id: pressure
  behaviour: assistant-said
  type: text
  question: "What pressure did you say the boiler should be at?"
  answer: ["1.5 bar", "1.5"]
  evidence: ["the boiler shows about 1.5 bar"]
- id: benedita
  behaviour: multi-conversation
  type: text
  question: "In which city does Benedita live?"
  answer: ["Coimbra"]
  evidence: ["a grandmother in Coimbra", "She's called Benedita"]
- id: concerts
  behaviour: temporal
  type: text
  question: "How many weeks were there between my first and second concerts?"
  answer: ["10 weeks", "10", "70 days"]
  evidence: ["I played in my first concert tonight", "I played my second concert yesterday"]
- id: coffee
  behaviour: knowledge-update
  type: text
  question: "How many coffees do I drink a day?"
  answer: ["2"]
  evidence: ["five coffees a day", "down to two coffees a day"]
- id: raspberry-kind
  behaviour: unanswerable
  type: text
  question: "Which variety of raspberry did you recommend?"
  answer: []
- id: physio
  behaviour: single-conversation
  type: text
  question: "What's my physio's name?"
  answer: ["Anouk Ferreira", "Anouk", "Ferreira"]
  evidence: ["a physio, Anouk Ferreira"]
- id: seaside
  behaviour: assistant-said
  type: text
  question: "Which coastal town did you suggest for our holiday?"
  answer: ["Aveiro"]
  evidence: ["add a day in Aveiro"]
- id: bassist
  behaviour: multi-conversation
  type: text
  question: "Where does the double bass player in my family live now?"
  answer: ["Tromso", "Tromsø"]
  evidence: ["My brother Matthias had the same on his double bass", "just moved to Tromso"]
- id: garlic-ago
  behaviour: temporal
  type: text
  question: "How many days ago did I lift the garlic?"
  answer: ["15 days", "15"]
  evidence: ["Lifted the garlic today"]
- id: budget
  behaviour: knowledge-update
  type: text
  question: "What was our final budget for Portugal?"
  answer: ["$2,900", "2900", "2,900 dollars"]
  evidence: ["a budget of $2,400", "raise the trip budget to $2,900"]
- id: nephew
  behaviour: unanswerable
  type: text
  question: "How old is my nephew?"
  answer: []
- id: lodging
  behaviour: single-conversation
  type: text
  question: "What was the place we booked to stay at on holiday?"
  answer: ["Casa do Pombal"]
  evidence: ["A guesthouse called Casa do Pombal"]
- id: slugs
  behaviour: assistant-said
  type: text
  question: "What did you tell me to put round my plants to keep slugs off?"
  answer: ["copper tape", "a ring of copper tape"]
  evidence: ["a ring of copper tape around each plant"]
- id: rings
  behaviour: multi-conversation
  type: text
  question: "How is the person carrying our rings related to me?"
  answer: ["niece"]
  evidence: ["My niece Odile", "Odile is going to carry the rings"]
- id: battery-month
  behaviour: temporal
  type: text
  question: "In which month did the car need a new battery?"
  answer: ["February", "February 2025"]
  evidence: ["a $160 battery last month"]
- id: watering
  behaviour: knowledge-update
  type: text
  question: "Who was down to water the plot in the end while we were away?"
  answer: ["Philippa"]
  evidence: ["I've asked Saskia", "Philippa will do the watering instead"]
- id: composer
  behaviour: unanswerable
  type: text
  question: "Which composer did we play at my first concert?"
  answer: []
- id: quiz
  behaviour: single-conversation
  type: text
  question: "What is our quiz team called?"
  answer: ["the Late Deliveries"]
  evidence: ["We're called the Late Deliveries"]
- id: snack
  behaviour: assistant-said
  type: text
  question: "What snack did you suggest for stage fright?"
  answer: ["a banana"]
  evidence: ["eat a banana half an hour beforehand"]
- id: ankle
  behaviour: multi-conversation
  type: text
  question: "What injury did the friend who did my mock interview get?"
  answer: ["broken ankle", "broke her ankle", "broken her ankle"]
  evidence: ["My friend Saskia is going to do a mock interview", "Saskia has broken her ankle"]
- id: april-fruit
  behaviour: temporal
  type: text
  question: "Which fruit did I plant in April, besides a gooseberry?"
  answer: ["raspberry", "raspberries", "raspberry canes", "four raspberry canes"]
  evidence: ["Planted four raspberry canes"]
- id: venue
  behaviour: knowledge-update
  type: text
  question: "Where are we getting married?"
  answer: ["Tallow Barn"]
  evidence: ["pencilled in the Corn Exchange", "a deposit on Tallow Barn instead"]
- id: plot-rent
  behaviour: unanswerable
  type: text
  question: "What is the yearly rent for the allotment?"
  answer: []
- id: subject
  behaviour: single-conversation
  type: text
  question: "What subject does Renzo teach?"
  answer: ["geography"]
  evidence: ["He teaches geography"]
- id: invitations
  behaviour: assistant-said
  type: text
  question: "How far ahead did you say the invitations should go out?"
  answer: ["10 weeks", "10", "10 weeks before the day"]
  evidence: ["Send the invitations about 10 weeks before the day"]
- id: keys-month
  behaviour: temporal
  type: text
  question: "In which month did we take on the allotment?"
  answer: ["September", "September 2024"]
  evidence: ["We got the keys to an allotment today"]
- id: first-teacher
  behaviour: unanswerable
  type: text
  question: "What was my first Portuguese teacher called, before Duarte?"
  answer: []
- id: lost
  behaviour: single-conversation
  type: text
  question: "What did I lose while we were abroad?"
  answer: ["sunglasses"]
  evidence: ["leaving my sunglasses on a train"]
- id: parents
  behaviour: single-conversation
  type: text
  question: "In which town do my mother and father live?"
  answer: ["Wexcombe"]
  evidence: ["my parents in Wexcombe"]
