- question: In which year was the Halden Viaduct constructed and opened to traffic?
  copied: constructed, opened, traffic
  reply: {question: "In which year was the Halden Viaduct built?"}
- question: Who composed the musical score for the film Winter Ferry?
  copied: composed, musical, score, film
  reply: {question: "Who wrote the soundtrack of the movie Winter Ferry?"}
- question: What is the maximum permitted load of the Brant 200 hoist?
  copied: maximum, permitted, load, hoist
  reply: {question: "What is the most weight the Brant 200 can lift?"}
- question: Where did Oda Lindqvist reside following her retirement?
  copied: reside, following, retirement
  reply: {question: "Where did Oda Lindqvist live after she stopped working?"}
