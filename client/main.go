package client

// Main is the whole main function of a game's browser client, the package that server.Web.Main names. It
// puts the game behind retick.js, with which the page connects, sets inputs and reads each frame. Of the
// config it uses Setup and Version; the page chooses the rest. It never returns.
//
// It builds for every platform, so the package needs no build constraint. Outside a browser it says what
// the program is for, and exits.
func Main(config Config) {
	if config.Setup == nil {
		panic(errNoSetup.Error())
	}
	runInBrowser(config)
}
