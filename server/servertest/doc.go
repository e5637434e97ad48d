// Package servertest tests a game against full clients, over seeded lossy links, on a virtual clock.
//
// The session and the clients are the production ones, with the real handshake and sealed packets. Only
// the sockets and the clock are left out, so a minute of play takes a moment, nothing sleeps, and a seed
// repeats a run exactly. A test that fails logs its seed.
//
//   - Start a session: [New], [Config].
//   - Add players: [Server.Join], [Server.Connect], [ClientConfig], [Link].
//   - Let time pass: [Server.Run], [Server.RunTicks], [Server.RunUntil].
//   - Play: client.SetInput on [Client.Client], or [Client.OnFrame], or a [ClientConfig.Bot].
//   - Reach into the server: [Server.World], [Server.Do], [Server.Player], [Server.Shots].
//   - Stand in for the backend and the operator: [Config.Handlers], [Server.Post], [Server.End], [Server.Restart].
//   - Find a system that would not replay: [Config.CheckDeterminism].
//   - Break things: [Client.SetLink], [Client.Outage], [Client.Stall], [Client.ChangeAddress],
//     [Client.Crash], [Server.Stall].
package servertest
