// Package client plays a game that a retick server hosts. It predicts the player's own entity with the
// game's steps, corrects it when the server disagrees, and draws the others a little in the past, between
// two known states. It builds for js/wasm.
//
// A frame is three calls: [SetInput] with the controls, [Client.Update], and then a loop over
// [Client.World] to draw it.
//
//   - Connect: [Dial], [DialTicket], [Config], [Client.Status], [Client.Err], [Refusal].
//   - Find the player: [Client.Controlled], [Client.Player], [Client.Owner], [Client.Viewpoint].
//   - Tell friend from foe: [Client.Team], [Client.TeamOf].
//   - Chat or buy, reliably: [Send].
//   - Make and free what draws an entity: [Client.Appeared], [Client.Vanished], [Client.Replaced].
//   - Show what happened: [Events], [Cues], [Client.Shots].
//   - Load a level: [Client.NextLevel], [Client.SetLoading], [Client.LevelName], [Client.Arrived].
//   - Ask about the picture: [Client.Ray], [Client.Level], [Client.Stale], [Client.Predicted].
//   - Draw a network graph: [Client.Stats], [Client.Corrections].
//   - Spectate: [Config.Spectate], [Client.Follow], [Client.Followed].
//   - Play in a browser, or from C and C#: [Main].
//   - Play without a human: [Bot].
package client
