// Package ui holds the web page.
package ui

import "embed"

// Files has the page's files, under web.
//
//go:embed web/*.html web/*.css web/*.js web/*.svg
var Files embed.FS
