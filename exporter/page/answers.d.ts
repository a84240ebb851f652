// The fields of the JSON API that the page reads. docs/api.md explains them.

type Role = "none" | "suspected_victim" | "victim" | "suspected_root" | "root";

interface CollectorState {
  state: "pending" | "ok" | "failing" | "stale";
  age_seconds: number | null;
  error: string | null;
}

interface NodeId {
  guid: string;
  name: string | null;
  display_name: string;
  kind: string;
  host: string | null;
  tier: string | null;
}

interface PortId {
  guid: string;
  port: number;
}

type End = NodeId & PortId;

interface Job {
  id: string;
  name: string | null;
  user: string | null;
  account: string | null;
  partition: string | null;
}

interface Traffic {
  transmit_bytes_per_second: number | null;
  utilisation_ratio: number | null;
  stall_ratio: number | null;
  wait_ticks_per_second: number | null;
}

interface KnownFault {
  faults: string[];
  reason: string;
  until: string | null;
}

interface FabricNode extends NodeId {
  known_faults: KnownFault[];
  known_down_port_count: number;
  known_degraded_port_count: number;
  level: number | null;
  reachable: boolean | null;
  max_utilisation_ratio: number | null;
  max_stall_ratio: number | null;
  congestion: Role | null;
  linked_port_count: number;
  down_port_count: number | null;
  degraded_port_count: number;
  unmeasured_port_count: number;
}

interface Link {
  known_faults?: KnownFault[] | null;
  up: boolean | null;
  degraded: string[] | null;
  ends: (PortId & Partial<Traffic>)[];
}

interface Light {
  lanes_watts: number[];
  low_limit_watts: number | null;
  high_limit_watts: number | null;
}

interface CableModule {
  vendor: string | null;
  part_number: string | null;
  serial: string | null;
  previous_serial: string | null;
  kind: string | null;
  length_meters: number | null;
  temperature_celsius: number | null;
  receive_power: Light | null;
  transmit_power: Light | null;
}

interface Phy {
  fec: string | null;
  last_down_reason: string | null;
  bits: number | null;
  raw_ber: number | null;
  effective_ber: number | null;
  symbol_ber: number | null;
}

type Counts = Record<string, string>;

interface Port extends End, Traffic {
  link: "up" | "down" | "unseen" | null;
  reachable: boolean | null;
  lid: number | null;
  known_faults: KnownFault[] | null;
  peer: End | null;
  up: boolean | null;
  speed: string | null;
  width: string | null;
  degraded: string[] | null;
  rail_down: boolean | null;
  receive_bytes_per_second: number | null;
  congestion: Role | null;
  held_up: boolean | null;
  wait_times_peers: number | null;
  wait_outlier: boolean | null;
  stuck_counters: string[] | null;
  rising_errors: Counts | null;
  tick_rule_wrong: boolean;
  jobs: Job[] | null;
  // These come with with_cables.
  errors?: Counts | null;
  panel?: string | null;
  module?: CableModule | null;
  phy?: Phy | null;
}

interface Victim extends End {
  peer: End | null;
  suspected: boolean;
  stall_ratio: number | null;
  jobs: Job[] | null;
}

interface Root extends End {
  peer: End | null;
  cause: string;
  advice: string;
  suspected: boolean;
  fading: boolean;
  pattern: "steady" | "intermittent";
  harm: "fault" | "other_jobs" | "own_traffic" | "unknown";
  held_hosts: string[];
  held_jobs: (Job & { held_ratio: number | null })[] | null;
  held_sender_count: number;
  held_senders: (End & { peer: End | null; held_ratio: number | null; held_ratio_estimated: boolean })[];
  possible_sender_count: number;
  possible_senders: NodeId[];
  possible_jobs: Job[] | null;
  destination_hosts: string[] | null;
  destinations: End[] | null;
  actionable: boolean;
  lost_bytes_per_second: number | null;
  evidence: {
    utilisation_ratio: number | null;
    utilisation_in_bursts_ratio: number | null;
    stall_ratio: number | null;
    tick_rule_wrong: boolean;
  };
  jobs: Job[] | null;
  victim_count: number;
  suspected_victim_count: number;
  victims: Victim[];
}

interface Finding {
  severity: "critical" | "warning" | "unknown" | "note";
  check: string | null;
  kind: string;
  summary: string;
  advice: string | null;
  guid: string | null;
  display_name: string | null;
  port: number | null;
  host: string | null;
  peer_guid: string | null;
  peer_display_name: string | null;
  peer_port: number | null;
  peer_host: string | null;
  jobs: Job[] | null;
  faults: string[];
}

interface CheckAnswer {
  fabric_name: string | null;
  file: { summary: string } | null;
  status: "ok" | "warning" | "critical" | "unknown";
  summary: string;
  finding_count: number;
  findings: Finding[];
  checked: string[];
  links_age_seconds?: number | null;
  skipped: { check: string; reason: string; off_by_default: boolean }[];
  collectors: Record<string, CollectorState | undefined>;
}

interface TopologyAnswer {
  interval_seconds: number | null;
  tier_count: number;
  nodes: FabricNode[];
  links: Link[] | null;
}

interface CongestionAnswer {
  root_count: number;
  actionable_root_count: number;
  suspected_root_count: number;
  unmeasured_port_count: number;
  unpolled_port_count: number;
  unmeasured_adapter_port_count: number;
  roots: Root[];
}

interface PortsAnswer {
  port_count: number;
  ports: Port[];
}

interface JobAnswer {
  jobs: Job[];
  host_count: number;
  unmatched_hosts: string[];
  similar_adapter_name: string | null;
  hostless_adapter_count: number;
  node_guids: string[];
  link_count: number;
  down_link_count: number;
  unreachable_link_count: number;
  links: { ends: Port[] }[];
}

interface Path {
  from: NodeId & { port: number | null; lid: number };
  to: NodeId & { port: number | null; lid: number };
  outcome: string;
  problem: string | null;
  adaptive_routing: boolean | null;
  /** A port that has never had a link has only its end, `peer` and `up`. */
  hops: (Port & { peer_rising_errors: Counts | null })[];
}

interface PathAnswer {
  tables: { source: string; age_seconds: number; mismatch: string | null };
  paths: Path[];
}

interface FabricEvent {
  id: number;
  kind: string;
  summary: string;
  last_timestamp_seconds: number;
  end_count: number;
  ends: (NodeId & { port: number | null })[];
}

interface EventsAnswer {
  known_since_timestamp_seconds: number;
  blind_spots: { collector: string; until_timestamp_seconds: number | null }[];
  event_count: number;
  events: FabricEvent[];
}

interface SearchAnswer {
  collectors: CheckAnswer["collectors"];
  file: CheckAnswer["file"];
  ports: (NodeId & { port: number | null; found_by: "lid" | "number" | "serial" })[];
  node_count: number;
  nodes: (NodeId & { exact: boolean })[];
  jobs: (Job & { exact: boolean })[] | null;
}

/** An answer, or the exporter's reason for having none. */
type Reply<T> = { data: T; error?: undefined } | { data?: undefined; error: string };
