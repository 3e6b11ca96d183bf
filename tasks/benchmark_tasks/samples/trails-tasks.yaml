# Questions on the invented walking trails in trails.csv. A model wrote both, so these tasks are model-labelled.
# They were fixed before any strategy ran on them. Do not tune a strategy on them, or revise them for a result.
- question: How long is Heron Pass?
  behaviour: look_up
  sql: select length_km from trails where trail = 'Heron Pass'
  evidence: [trail:77]
- question: How many trails are in Blackmere?
  behaviour: count
  sql: select count(*) from trails where park = 'Blackmere'
- question: What's the longest trail?
  behaviour: extreme
  sql: select trail from trails order by length_km desc limit 1
  evidence: [trail:148]
- question: Which is longer, Raven Falls or Miller Tarn?
  behaviour: comparison
  sql: select trail from trails where trail in ('Raven Falls', 'Miller Tarn') order by length_km desc limit 1
  evidence: [trail:133, trail:105]
- question: What is the average length of the easy trails?
  behaviour: total
  sql: select round(avg(length_km), 2) from trails where difficulty = 'easy'
- question: Which trails are over 30 km?
  behaviour: filter
  sql: select trail from trails where length_km > 30
  evidence: [trail:73, trail:130, trail:148]
- question: which park is otter loop in
  behaviour: look_up
  sql: select park from trails where trail = 'Otter Loop'
  evidence: [trail:120]
- question: How many easy trails allow dogs?
  behaviour: count
  sql: select count(*) from trails where difficulty = 'easy' and dogs_allowed = 'yes'
- question: Which trail in Eskwater has the most climb?
  behaviour: extreme
  sql: select trail from trails where park = 'Eskwater' order by climb_m desc limit 1
  evidence: [trail:54]
- question: Did Willow Crag open before Fern Falls?
  behaviour: comparison
  sql: select (select opened from trails where trail = 'Willow Crag') < (select opened from trails where trail = 'Fern Falls')
  evidence: [trail:166, trail:42]
- question: Can I take my dog on Tansy Meadow?
  behaviour: look_up
  sql: select dogs_allowed = 'yes' from trails where trail = 'Tansy Meadow'
  evidence: [trail:159]
- question: Total km of trails in Farrowdale?
  behaviour: total
  sql: select round(sum(length_km), 1) from trails where park = 'Farrowdale'
- question: When did the Juniper Crag trail open?
  behaviour: look_up
  sql: select opened from trails where trail = 'Juniper Crag'
  evidence: [trail:80]
- question: number of trails opened after 2015
  behaviour: count
  sql: select count(*) from trails where opened > 2015
- question: What is the shortest walk in Ashcombe?
  behaviour: extreme
  sql: select trail from trails where park = 'Ashcombe' order by length_km limit 1
  evidence: [trail:65]
- question: How much more climb does Elder Gorge have than Elder Ridge?
  behaviour: comparison
  sql: select max(climb_m) - min(climb_m) from trails where trail in ('Elder Gorge', 'Elder Ridge')
  evidence: [trail:35, trail:37]
- question: List the hard trails in Eskwater.
  behaviour: filter
  sql: select trail from trails where park = 'Eskwater' and difficulty = 'hard'
  evidence: [trail:21, trail:54]
- question: How tough is Kestral Tarn?
  behaviour: look_up
  sql: select difficulty from trails where trail = 'Kestrel Tarn'
  evidence: [trail:89]
- question: Which park has the most trails?
  behaviour: extreme
  sql: select park from trails group by park order by count(*) desc limit 1
- question: How many of Dunlow Forest's trails are rated hard?
  behaviour: count
  sql: select count(*) from trails where park = 'Dunlow Forest' and difficulty = 'hard'
- question: How many metres of ascent are there on Nettle Falls?
  behaviour: look_up
  sql: select climb_m from trails where trail = 'Nettle Falls'
  evidence: [trail:107]
- question: Are Copper Pass and Rowan Crag in the same park?
  behaviour: comparison
  sql: select count(distinct park) = 1 from trails where trail in ('Copper Pass', 'Rowan Crag')
  evidence: [trail:29, trail:138]
- question: What's the newest trail at Blackmere?
  behaviour: extreme
  sql: select trail from trails where park = 'Blackmere' order by opened desc limit 1
  evidence: [trail:35]
- question: I only have an hour. How many trails are under 3 km?
  behaviour: count
  sql: select count(*) from trails where length_km < 3
