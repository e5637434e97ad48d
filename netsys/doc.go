// Package netsys is where a game declares itself. A game is a function, by custom called Setup, that
// takes a [Game]. It runs once for each session on the server and once in each client, and only declares.
//
//   - Send a component to clients: [Replicate], [ReplicateToTeam], [ReplicateToOwner].
//   - Move the player's entity at once, on both sides: [Predict], [Step].
//   - Predict balls, other players and platforms too: [PredictAll], [PredictWithin], [Game.AddPredictedSystem],
//     [NewPredictedView], [InputOf], [SharedPrediction].
//   - Send only inputs, and run the whole game on every client: [Game.SetSync], [Lockstep], [Rollback]. What is said below to run on the
//     server then runs on clients too.
//   - Play a sound or an effect exactly once: [NewCue].
//   - Run logic on the server: [Game.AddSystem], [Tick], [Game.OnStart].
//   - Give players entities: [Game.OnJoin], [Player.Control], [Game.SetOwner], [Player.Owned].
//   - Tell clients of something, reliably: [NewEvent], [Event.SendTeam], [Event.SendAbout].
//   - Hear from a client, reliably: [NewCommand]. Hear from the server's own program: [NewMessage].
//   - Load and save players: [NewCall], [Handle], [Game.OnEnd], [Game.SessionName].
//   - Learn a player's name: [Player.Data]. Make that or a line of chat fit to pass on: [Printable].
//   - Give the world walls: [Game.SetLevel]. Read the map or the mode: [Game.Param].
//   - Change the map between rounds: [Game.AddLevel], [Game.ChangeLevel], [Game.OnLevel].
//   - Range over a map in a fixed order: [Sorted].
//   - Find the entities near a place: [Grid].
//   - Run a match: [Player.SetTeam], [Player.SetViewpoint], [Player.Kick], [Game.End].
//   - Let an input do something on the server: [NewAction].
//   - Choose who is sent what: [Game.SetRelevance], [Game.SetVisibility], [Game.SetPriority].
//   - Send less of what is far or slow: [Game.SetDetail], [SendEvery].
//   - Trade delay against corrections: [Game.SetSync].
//   - Shoot fairly: [NewHitboxes], [NewWeapon], [Past], [Was].
//   - Show a projectile before the server has heard of it: [NewSpawner].
//
// A tick runs these systems in order: input, movement (the predicted steps), the game's systems by
// [Stage], relevance, history record, delta serialize.
//
// # Tags
//
// Components, inputs, events, commands and messages are structs of bools, integers, floats, strings,
// [geom.Angle], [geom.Vec2], [geom.Vec3], [geom.Quat], [ecs.Entity], arrays and nested structs. All but inputs can also
// hold slices and maps.
// A `net` tag, which reaches every value inside its field, says how one is sent:
//
//	step=0.001    a float's precision; 0.01 if not given, or 1/1024 where shared prediction changes it
//	min=0,max=9   a number's usual range; in an input, a command or a message, its only range
//	max=32        a string's bound in bytes, or that of a slice or a map in elements, which is required
//	inner=16      the bound of the strings, slices and maps within a slice or a map
//	snap          do not interpolate this float, angle or rotation
//	position      this vector is where the entity is; a Vec2 lies on the ground
//	yaw, rotation this is how the entity is turned
//	velocity, acceleration, spin   these steer dead reckoning
//	-             do not send this field
//
// Unexported fields are sent like any other. A predicted component is sent whole, so it cannot have a `-`.
//
// In an input, a tag also says how the frames of one tick merge:
//
//	last          take the last frame; this is the default
//	sum           add the frames up, as for a mouse wheel
//	or            a button counts if it was down in any frame
//	trigger       like or, and pressing it fixes the aim; trigger=0x30 names some bits
//	aim           take the frame in which a trigger was pressed, or else the last
//
// And what is done with it where the input has to be guessed, by the server or by another player's client:
//
//	release       let go of it, where the default is to hold it
//	private       never send it to other players
//
// A mistake in a declaration is an error, from whatever sets the game up, that names the type and field.
package netsys
