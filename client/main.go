package client

// Main is the whole main function of a game's browser client, the package that server.Web.Main names. It
// puts the game behind retick.js, with which the page connects, sets inputs and reads each frame. Of the
// config it uses Setup and Version; the page chooses the rest. In a browser it never returns.
//
// The library command builds the same package as a C library. There Main returns, and the first retick_connect runs the
// main function. Main builds for every platform, so the package needs no build constraint. As a plain program it says
// what it is for, and exits.
func Main(config Config) {
	if config.Setup == nil {
		panic(errNoSetup.Error())
	}
	runMain(config)
}
