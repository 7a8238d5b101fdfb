package problem

// The reasons that concern the settings of a deploy or an upgrade.
const (
	SettingsDropped Reason = "settings_would_be_dropped"
	SettingsDiffer  Reason = "settings_differ"
)
