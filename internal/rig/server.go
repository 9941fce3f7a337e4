package rig

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Server is a store's process together with its data on disk.
type Server struct {
	*Process
	dataDir string
	empty   Snapshot
	answers func() bool
}

// A Snapshot is a copy of a server's data.
type Snapshot struct{ dir string }

// Start runs the server on the data it has, and returns once it answers.
func (s *Server) Start() {
	s.tb.Helper()
	s.Process.Start()
	Until(s.tb, s.String()+" answers", s.answers)
}

// DataDir is where the server keeps its files, for a test that damages them.
func (s *Server) DataDir() string { return s.dataDir }

// Restart kills the server and starts it on whatever had reached its files.
func (s *Server) Restart() {
	s.Kill()
	s.Start()
}

// Wipe kills the server and starts it with no data.
func (s *Server) Wipe() { s.RollBack(s.empty) }

// Snapshot copies the server's files as a crash at this instant would leave them.
func (s *Server) Snapshot() Snapshot {
	if s.Running() {
		s.Freeze()
		defer s.Resume()
	}
	snapshot := emptySnapshot(s.tb)
	require.NoError(s.tb, os.CopyFS(snapshot.dir, os.DirFS(s.dataDir)))
	return snapshot
}

// RollBack kills the server and starts it on older data.
func (s *Server) RollBack(to Snapshot) {
	s.tb.Helper()
	s.Kill()
	require.NoError(s.tb, os.RemoveAll(s.dataDir))
	require.NoError(s.tb, os.CopyFS(s.dataDir, os.DirFS(to.dir)))
	s.Start()
}

func emptySnapshot(tb testing.TB) Snapshot { return Snapshot{tempDir(tb)} }
