# Prometheus alert rules. docs/schedule.md says where each metric comes from. A rule whose metric is absent stays silent.
groups:
  - name: capi-pivot
    rules:
      - alert: CapiPivotClusterPausedTooLong
        expr: time() - capi_pivot_move_paused_since_timestamp_seconds > 1800
        labels: {severity: critical}
        annotations:
          summary: "Move {{ $labels.move }} has kept its Clusters paused for over 30 minutes."
          description: "Nothing heals or scales them. `pivot status` says how to finish or undo the move."
      - alert: CapiPivotWatchdogFailed
        expr: |
          argo_workflows_capi_pivot_last_run_failed{template="capi-pivot-status"} == 1
          or kube_cronjob_status_last_schedule_time{cronjob="capi-pivot-watchdog"}
            unless kube_cronjob_status_last_schedule_time - kube_cronjob_status_last_successful_time < 600
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A Cluster has been paused for too long, or the watchdog cannot tell.
          description: "`pivot status` says which move holds it, and how to finish or undo that."
      - alert: CapiPivotMoveFailed
        expr: time() - capi_pivot_move_closed_timestamp_seconds{phase="rolled-back", incoming="false"} < 3600
        labels: {severity: warning}
        annotations:
          summary: "Move {{ $labels.move }} was rolled back within the last hour."
          description: Its Clusters run on the source. The run's message says why it gave up.
      - alert: CapiPivotRunFailed
        # A counter is born at 1, which is no increase.
        expr: |
          argo_workflows_capi_pivot_last_run_failed{template!~"capi-pivot-(status|drill)"} == 1
          or increase(tekton_pipelines_controller_pipelinerun_duration_seconds_count{pipeline=~"capi-pivot.*", status="failed"}[1h]) > 0
          or tekton_pipelines_controller_pipelinerun_duration_seconds_count{pipeline=~"capi-pivot.*", status="failed"}
            unless tekton_pipelines_controller_pipelinerun_duration_seconds_count offset 1h
        labels: {severity: warning}
        annotations:
          summary: "A run of {{ $labels.template }}{{ $labels.pipeline }} has failed."
          description: The run's message says why, and what to run next.
      - alert: CapiPivotDrillFailed
        expr: |
          argo_workflows_capi_pivot_last_run_failed{template="capi-pivot-drill"} == 1
          or kube_cronjob_status_last_schedule_time{cronjob="capi-pivot-drill"}
            unless kube_cronjob_status_last_successful_time >= kube_cronjob_status_last_schedule_time
        # The CronJob looks the same while it runs.
        for: 1h
        labels: {severity: critical}
        annotations:
          summary: The newest backup is too old, or would not restore on the standby.
          description: The drill's message has the reason.
      - alert: CapiPivotStandbyBehind
        # From `pivot status` on the standby itself, so that it still fires when the source is gone.
        expr: time() - capi_pivot_standby_synced_timestamp_seconds > 900 or capi_pivot_standby_problems > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Standby {{ $labels.move }} is over 15 minutes behind, or is not whole."
          description: "`pivot status` on the standby says how far, and names what it does not follow."
      - alert: CapiPivotStatusUnknown
        expr: time() - capi_pivot_status_timestamp_seconds > 1800 or (capi_pivot_status_exit_code != 0) != 5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "`pivot status` has not read the records lately, so a paused Cluster would go unseen."
          description: Run it by hand to see why.
