// Package soak sells through a long run of random faults, and counts what was
// oversold, lost and stranded. Its tests need the build tag soak:
//
//	go test -tags soak -v ./internal/suite/soak -faults 200 -grabs 1000000 -seed 1
//
// The seed fixes which faults come, in what order, for how long and where. How they
// interleave with the crowd is up to the machine.
package soak
