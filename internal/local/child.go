package local

// A Child is any other program, run as the stores are: the terminal's Ctrl-C does not
// reach it, and it does not outlive this process.
type Child struct{ process *process }

// StartChild runs a program with env as its whole environment. It shares this process's
// working folder, so a relative path in env means the same to both.
func StartChild(logFile string, env []string, program string, args ...string) (Child, error) {
	p, err := command{program: program, args: args, env: env, dir: ".", logFile: logFile}.start()
	return Child{p}, err
}

// Exited is closed once the child has ended.
func (c Child) Exited() <-chan struct{} { return c.process.exited }

// Stop asks the child to finish, and waits. An error quotes the end of its log.
func (c Child) Stop() error { return c.process.stop() }
