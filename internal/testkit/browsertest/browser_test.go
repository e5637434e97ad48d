package browsertest

import (
	"testing"

	"github.com/retick/retick/server"
)

// One Chromium serves all the cases, each in a tab and against a server of its own.
func TestInChromium(t *testing.T) {
	browser := startChromium(t)
	web := build(t, arenaMain)
	for _, c := range []struct {
		name string
		run  func(*testing.T, *tab, server.Web)
	}{
		{"PlayOverWebTransport", func(t *testing.T, b *tab, web server.Web) { play(t, b, web, "webtransport") }},
		{"PlayOverWebSocket", func(t *testing.T, b *tab, web server.Web) { play(t, b, web, "websocket") }},
		{"TheControlsAndTheNetcodePanelWork", controlsAndPanelWork},
		{"PlayersTextIsShownAsText", playersTextIsShownAsText},
		{"AHiddenTabKeepsItsSlotAndAStoppedOneRecovers", hiddenTabRecovers},
		{"ASpectatorFollowsAPlayer", spectatorFollows},
		{"EachObstacleGetsAPlainMessage", obstaclesGetMessages},
		{"AnyGameWorksFromAListedOriginOnly", anyGameFromAListedOrigin},
		{"SharedPredictionReachesThePage", sharedPredictionReachesThePage},
		{"CollectionsAndLevelsReachThePage", collectionsAndLevelsReachThePage},
		{"BlobsIsPlayedWithThePointer", playBlobs},
		{"HeldKeysAreFollowed", heldKeysAreFollowed},
		{"CoinsIsPlayedByTouchUnderASubPath", coinsIsPlayedByTouch},
		{"TheArenaIsPlayedByTouch", arenaIsPlayedByTouch},
		{"ReloadsOverWebTransportKeepThePlayer", func(t *testing.T, b *tab, web server.Web) { reloadsKeepThePlayer(t, b, web, "webtransport") }},
		{"ReloadsOverWebSocketKeepThePlayer", func(t *testing.T, b *tab, web server.Web) { reloadsKeepThePlayer(t, b, web, "websocket") }},
		{"ARestartOverWebTransportKeepsThePlayer", func(t *testing.T, b *tab, web server.Web) { restartKeepsThePlayer(t, b, web, "webtransport") }},
		{"ARestartOverWebSocketKeepsThePlayer", func(t *testing.T, b *tab, web server.Web) { restartKeepsThePlayer(t, b, web, "websocket") }},
		{"OnlyAReloadKeepsThePlayer", onlyAReloadKeepsThePlayer},
		{"WhatAFieldAcceptsArrivesWhole", acceptedTextArrivesWhole},
		{"UnsentChatStaysInItsField", unsentChatStaysInItsField},
		{"RejoiningClearsThePageAndSaysSo", rejoiningClearsThePageAndSaysSo},
		{"ThePanelExplainsWideMissesRocketsAndLoss", panelTellsTheTruth},
		{"NothingIsInTheWayOfChat", nothingIsInTheWayOfChat},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(t, openTab(browser, t), web) })
	}
}
