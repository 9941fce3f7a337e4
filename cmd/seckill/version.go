package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// commit is set by the linker in release builds.
var commit string

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Printf("seckill %s (%s, %s/%s)\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}

func version() string {
	var stamped string
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				stamped = setting.Value
			}
		}
	}
	return cmp.Or(commit, stamped, "of an unknown commit")
}
