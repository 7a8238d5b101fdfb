package sdk

import _ "embed" // For CHeader.

// CHeader is the whole of the SDK for C and C++.
//
//go:embed c/reprise.h
var CHeader string
