package client

// LevelName is that of the level which this frame shows, in a game that changes between several. The frame in which it
// changes has nothing left of the last one.
func (c *Client) LevelName() string { return c.core().LevelName() }

// NextLevel is the name of the level that the server has announced, or empty. See netsys.Game.ChangeLevel.
func (c *Client) NextLevel() string { return c.core().NextLevel() }

// SetLoading says whether the server is to wait for this player before the next level begins, for as long as the game allows. Call it
// with true in the frame in which NextLevel changes, keep calling Update, and call it with false once the level can be drawn.
func (c *Client) SetLoading(loading bool) { c.core().SetLoading(loading) }

// Arrived reports whether the world holds all that was relevant when the client joined or the level began, with its slices and
// maps. Keep a loading screen up until then.
func (c *Client) Arrived() bool { return c.core().Arrived() }
