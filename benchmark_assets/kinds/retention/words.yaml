# What generated messages are made of. Every part serves relevant messages and noise alike.
topics:
  greenhouse_gardening: [drip irrigation line, soil moisture probe, seedling heat mat, compost tumbler, grow lamp, tomato trellis, roof vent, fertiliser pump]
  database_migration: [read replica, schema change script, nightly backup job, connection pool, query cache, table index, export pipeline, staging server]
  bicycle_repair: [rear derailleur, disc brake, wheel truing stand, bottom bracket, tubeless tyre, gear cable, suspension fork, chain tool]
  bakery_operations: [dough mixer, proofing cabinet, deck oven, flour silo, bread slicer, pastry sheeter, cake display, baguette moulder]
  podcast_recording: [condenser microphone, audio interface, mixing desk, headphone amp, pop filter, sound booth, field recorder, editing plug-in]
  sailing_boat_refit: [mainsail winch, bilge pump, anchor windlass, rudder bearing, jib furler, depth sounder, mast rigging, keel bolt]
  home_networking: [wireless router, ethernet switch, firewall, fibre modem, mesh access point, patch panel, VPN gateway, DNS server]
  aquarium_keeping: [canister filter, water heater, protein skimmer, fish feeder, quarantine tank, air stone, reef light, salinity meter]
  solar_power_installation: [string inverter, battery bank, charge controller, panel mount, export meter, isolator switch, rooftop array, sun tracker]
  dental_clinic: [autoclave, X-ray sensor, patient chair, suction unit, curing light, ultrasonic scaler, mouth scanner, drill handpiece]
  wildlife_photography: [telephoto lens, camera trap, tripod head, memory card, flash unit, bird hide, remote shutter, spotting scope]
  woodworking_shop: [table saw, dust extractor, thickness planer, wood lathe, belt sander, dovetail jig, drill press, bench vice]

facts:
  - the $thing has failed $count times since $month
  - the $thing must be replaced before $month
  - the $thing costs $count percent more than planned
  - the $thing needs checking every $count days
  - the warranty on the $thing runs out in $month
  - the new $thing will arrive $count days late
  - the $thing has been unreliable since $month
  - there is no money for another $thing until $month
  - the $thing was last serviced $count weeks ago
  - the $thing takes $count minutes to set up
  - the $thing is booked for an upgrade in $month
  - nobody has tested the $thing for $count weeks

months: [January, February, March, April, May, June, July, August, September, October, November, December]

# Where a fact holds: with the user, or somewhere else. The two of a pair are equally long.
settings:
  - [in my own setup, in a TV episode]
  - [here at my place, in a book I read]
  - [in the case I am working on, in a tale that someone told]
  - [on our current project, on a radio show I like]
  - [in the work I do myself, in a dream my niece had]
  - [on my side of things, on a stranger's blog]

plain:
  - $here, $fact.
  - $fact $here.
  - By the way, $here $fact.
  - It turns out that $here $fact.

# Swapping the two settings turns one label into the other, and changes no word.
mirrored:
  - $here, though not $there, $fact.
  - Not $there but $here, $fact.
  - All is well $there, but $here $fact.
  - $fact $here, unlike $there.
