package api

import (
	"time"
)

// Namespace is a set of workflows, modules, secrets, schedules and workers that sees no other.
type Namespace struct {
	Name        string `json:"name"`
	Description string `json:"description" api:"null"`
	// Status is active, or deleting.
	Status string `json:"status"`
	// RetentionDays is how long closed runs are kept. Zero means for ever.
	RetentionDays float64 `json:"retention_days" api:"null"`
}

// NamespaceRequest makes or changes a namespace. What it leaves out stays as it is.
type NamespaceRequest struct {
	Name        string  `json:"name"`
	Description *string `json:"description"`
	// RetentionDays is how long closed runs are kept. Zero means for ever.
	RetentionDays *float64 `json:"retention_days"`
	RequestID     Name     `json:"request_id"`
}

// NamespaceDescription is a namespace with its times.
type NamespaceDescription struct {
	Namespace
	CreatedAt time.Time `json:"created_at" api:"null"`
	UpdatedAt time.Time `json:"updated_at" api:"null"`
}

// NamespaceList has those that the caller's token reaches.
type NamespaceList struct {
	Namespaces []NamespaceDescription `json:"namespaces"`
}

// DeletedNamespace counts what went with a namespace.
type DeletedNamespace struct {
	Name    string `json:"name"`
	Status  string `json:"status"`
	Deleted struct {
		Runs        int `json:"workflow_runs"`
		Schedules   int `json:"workflow_schedules"`
		Definitions int `json:"search_attribute_definitions"`
		Workers     int `json:"workflow_worker_registrations"`
	} `json:"deleted"`
}

// SecretList has the names of a namespace's secrets.
type SecretList struct {
	Secrets []string `json:"secrets"`
}

// AttributeRequest gives a search attribute a type.
type AttributeRequest struct {
	Name Name   `json:"name" api:"required"`
	Type string `json:"type" api:"required" enum:"keyword,keyword_list,text,string,int,double,float,bool,datetime"`
}

// AttributeList has the types of the search attributes, by name.
type AttributeList struct {
	System map[string]string `json:"system_attributes"`
	Custom map[string]string `json:"custom_attributes"`
}

// ActivityLimit bounds how many attempts of an activity run at once.
type ActivityLimit struct {
	Activity      string `json:"activity"`
	MaxConcurrent int64  `json:"max_concurrent"`
	// Admitted counts the attempts that hold a slot, and Waiting those that are due and have none.
	Admitted int64 `json:"admitted"`
	Waiting  int64 `json:"waiting"`
}

// LimitRequest sets the limit on an activity.
type LimitRequest struct {
	// MaxConcurrent is from 1 to 1,000.
	MaxConcurrent int64 `json:"max_concurrent" api:"required"`
}

// ChangedLimit is a limit that was set, or has the Outcome "deleted".
type ChangedLimit struct {
	Activity      string `json:"activity"`
	MaxConcurrent int64  `json:"max_concurrent,omitzero"`
	Outcome       string `json:"outcome,omitzero"`
}

// LimitList is sorted by activity.
type LimitList struct {
	Limits []ActivityLimit `json:"limits"`
}
