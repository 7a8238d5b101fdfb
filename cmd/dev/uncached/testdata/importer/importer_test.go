package importer

import _ "github.com/reprise-engine/reprise/cmd/dev/uncached"
