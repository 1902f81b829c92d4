//go:build !linux

package main

import (
	"math"
	"syscall"
)

func endWithParent() *syscall.SysProcAttr { return nil }

// memoryOf answers NaN, which the report prints as not measured.
func memoryOf(int) (memory, error) { return memory{resident: math.NaN(), peak: math.NaN()}, nil }

func cpuModel() string { return "unknown model" }
