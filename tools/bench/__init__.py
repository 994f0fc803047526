"""Measures Plimsoll, and Cluster Autoscaler (the peer) if given, on one real control plane.

Both see the same cluster: 20 groups of nodes with 16 CPUs and 64Gi, each running 30 pods of 500m
and 1Gi. They never run at once, and whatever one wrote is taken back before the next repeat. Both
act for real, but no controller or scheduler answers, so ordered nodes stay on their way. The API
server and etcd share the machine's cores with whichever is running; their CPU counts for neither.

    workloads, growth   what each row measures
    plimsoll, peer      how each program is run and timed
    cluster             how the cluster is loaded, with the objects of nodes and pods
    report              the table
"""
