# On `ready`, a node has become active. On `finished`, it has played its recording.
builtin_interfaces/Time stamp  # Wall time, also under use_sim_time.
string node                    # The node's fully qualified name.
string[] undiscovered_inputs   # Topics to which it subscribes, and whose publishers it has not found.
