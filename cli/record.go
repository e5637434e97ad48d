package cli

// recordFlags are those of serve that concern recordings.
type recordFlags struct {
	Record      string `placeholder:"DIR" help:"Record each session into this folder."`
	RecordLimit int64  `placeholder:"SIZE" help:"The most that recordings may take on disk, as in 20GB. The oldest are deleted to make room."`
}
