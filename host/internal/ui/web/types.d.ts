// Types for tsc alone: the fields of the API's replies that the page reads. This file is not served.

type Content = Node | string | number | null | undefined | false | Content[];
type Params = Record<string, string | number | null | undefined>;
/** A view may keep itself up to date until the signal says that the user has left. */
type View = (params: URLSearchParams, signal: AbortSignal) => Promise<Content>;
type Column<Row> = [title: string, cell: (row: Row) => Content];
type Paged<Key extends string, Row> = Record<Key, Row[]> & { next_page_token: string | null };

interface JSON {
  rawJSON?(text: string): unknown;
}

interface Identity { name: string | null; role: string; namespaces: string[] }

interface ListedRun {
  workflow_id: string; run_id: string; run_number: number; workflow_type: string; status: string; is_terminal: boolean;
  module: string | null; task_queue: string | null; business_key: string | null; started_at: string; closed_at: string | null; damage?: string;
}

interface Run extends ListedRun {
  input: unknown; output: unknown; memo: unknown; search_attributes: unknown;
  failure?: { type?: string; message: string; stack?: string; details?: unknown };
  blocked: { kind: string; reason: string; stack: string } | null;
  unread_signals: Record<string, number> | null; warnings: string[] | null;
  skipped_signals: { name: string; count: number; reason: string }[] | null;
  waiting_on: Wait[]; open_steps: number; run_count: number; is_current_run: boolean; cancel_requested: boolean;
  parent_workflow_id: string | null; continued_from_run_id: string | null; continued_to_run_id: string | null;
  run_deadline_at: string | null; execution_deadline_at: string | null;
}

interface Wait {
  kind: string; name?: string; step?: number; attempt?: number; workflow_id?: string; warning?: string;
  last_error?: string | null; next_retry_at?: string | null; fire_at?: string | null; losses?: number; delay?: string;
}

interface HistoryEvent {
  sequence: number; event_type: string; timestamp: string;
  payload: Record<string, unknown> & {
    sequence?: number; attempt?: number; message?: string; reason?: string; by?: string; stack_trace?: string;
    child_workflow_instance_id?: string; child_workflow_run_id?: string; child_workflow_type?: string; target_workflow_id?: string;
  };
}

interface Message {
  direction: string; stream: string; state: string; payload: unknown; sent_at: string; from?: string; target?: string; reference?: string;
}

interface StoredModule {
  module: string; bytes: number; stored_at: string; workflows: string[]; activities: string[]; deployed_for: string[];
  open_runs: number; blocked_runs: number; more_open_runs: boolean;
}

interface RegisteredWorker {
  worker_id: string; status: string; task_queue: string; runtime: string; build_id: string | null; last_heartbeat_at: string;
  supported_workflow_types: string[]; supported_activity_types: string[];
}

interface TaskQueue {
  name: string;
  stats: {
    approximate_backlog_count: number; approximate_backlog_age: string; pollers: { active_count: number };
    workflow_tasks: { leased_count: number }; activity_tasks: { leased_count: number };
  };
}

interface ActivityLimit { activity: string; max_concurrent: number; admitted: number; waiting: number }

interface Schedule {
  schedule_id: string; workflow_type: string; status: string; paused: boolean; overlap_policy: string; note: string | null;
  spec: { cron_expressions?: string[]; intervals?: { every: string; offset?: string }[]; timezone: string };
  next_fire_at: string | null; last_fired_at: string | null; latest_workflow_instance_id: string | null;
  fires_count: number; info: { skipped_trigger_count: number; last_error: string | null };
}
