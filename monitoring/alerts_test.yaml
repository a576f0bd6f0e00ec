rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a pause alerts after 30 minutes, until the move ends
    interval: 1m
    input_series:
      - {series: 'capi_pivot_move_paused_since_timestamp_seconds{move="fleet"}', values: 60+0x40 stale}
    promql_expr_test:
      - {eval_time: 30m, expr: 'count(ALERTS{alertname="CapiPivotClusterPausedTooLong", alertstate="firing"})', exp_samples: []}
      - {eval_time: 32m, expr: 'count(ALERTS{alertname="CapiPivotClusterPausedTooLong", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}
      - {eval_time: 43m, expr: 'count(ALERTS{alertname="CapiPivotClusterPausedTooLong", alertstate="firing"})', exp_samples: []}
  - name: a rollback alerts once, for an hour, and a finished move or backup never
    interval: 1m
    input_series:
      - {series: 'capi_pivot_move_closed_timestamp_seconds{move="a",phase="rolled-back",incoming="false"}', values: 0+0x70}
      - {series: 'capi_pivot_move_closed_timestamp_seconds{move="a",phase="rolled-back",incoming="true"}', values: 0+0x70}
      - {series: 'capi_pivot_move_closed_timestamp_seconds{move="b",phase="done",incoming="false"}', values: 0+0x70}
      - {series: 'capi_pivot_move_closed_timestamp_seconds{move="c",phase="backed-up",incoming="false"}', values: 0+0x70}
    promql_expr_test:
      - {eval_time: 5m, expr: 'count(ALERTS{alertname="CapiPivotMoveFailed", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}
      - {eval_time: 61m, expr: 'count(ALERTS{alertname="CapiPivotMoveFailed", alertstate="firing"})', exp_samples: []}
  - name: Argo's last run
    interval: 1m
    input_series:
      - {series: 'argo_workflows_capi_pivot_last_run_failed{template="capi-pivot"}', values: 0 1+0x10 0+0x10}
      - {series: 'argo_workflows_capi_pivot_last_run_failed{template="capi-pivot-status"}', values: 0+0x5 1+0x20}
    promql_expr_test:
      - {eval_time: 0m, expr: 'count(ALERTS{alertname="CapiPivotRunFailed", alertstate="firing"})', exp_samples: []}
      - {eval_time: 9m, expr: 'count(ALERTS{alertname="CapiPivotRunFailed", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}
      - {eval_time: 9m, expr: 'count(ALERTS{alertname="CapiPivotWatchdogFailed", alertstate="firing"})', exp_samples: []}
      - {eval_time: 15m, expr: 'count(ALERTS{alertname="CapiPivotRunFailed", alertstate="firing"})', exp_samples: []}
      - {eval_time: 15m, expr: 'count(ALERTS{alertname="CapiPivotWatchdogFailed", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}
  - name: Tekton's first failure, and its second
    interval: 1m
    input_series:
      - {series: 'tekton_pipelines_controller_pipelinerun_duration_seconds_count{pipeline="capi-pivot",status="failed"}', values: 1+0x99 2+0x20}
      - {series: 'tekton_pipelines_controller_pipelinerun_duration_seconds_count{pipeline="build",status="failed"}', values: 1+1x120}
    promql_expr_test:
      - {eval_time: 5m, expr: 'count(ALERTS{alertname="CapiPivotRunFailed", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}
      - {eval_time: 90m, expr: 'count(ALERTS{alertname="CapiPivotRunFailed", alertstate="firing"})', exp_samples: []}
      - {eval_time: 105m, expr: 'count(ALERTS{alertname="CapiPivotRunFailed", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}
  - name: a watchdog CronJob that stops succeeding, and one that never has
    interval: 1m
    input_series:
      - {series: 'kube_cronjob_status_last_schedule_time{cronjob="capi-pivot-watchdog",namespace="a"}', values: 0+60x60}
      - {series: 'kube_cronjob_status_last_successful_time{cronjob="capi-pivot-watchdog",namespace="a"}', values: 0+60x20 1200+0x40}
      - {series: 'kube_cronjob_status_last_schedule_time{cronjob="capi-pivot-watchdog",namespace="b"}', values: 0+60x60}
    promql_expr_test:
      - {eval_time: 20m, expr: 'count(ALERTS{alertname="CapiPivotWatchdogFailed", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}
      - {eval_time: 40m, expr: 'count(ALERTS{alertname="CapiPivotWatchdogFailed", alertstate="firing"})', exp_samples: [{labels: "{}", value: 2}]}
  - name: a status that fails, or is no longer written
    interval: 1m
    input_series:
      - {series: 'capi_pivot_status_exit_code', values: 0+0x9 75+0x9 5+0x50}
      - {series: 'capi_pivot_status_timestamp_seconds', values: 0+60x25 1500+0x45}
    promql_expr_test:
      - {eval_time: 8m, expr: 'count(ALERTS{alertname="CapiPivotStatusUnknown", alertstate="firing"})', exp_samples: []}
      - {eval_time: 17m, expr: 'count(ALERTS{alertname="CapiPivotStatusUnknown", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}
      - {eval_time: 30m, expr: 'count(ALERTS{alertname="CapiPivotStatusUnknown", alertstate="firing"})', exp_samples: []}
      - {eval_time: 65m, expr: 'count(ALERTS{alertname="CapiPivotStatusUnknown", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}
  - name: a drill that fails on either engine, and one that passes
    interval: 1m
    input_series:
      - {series: 'argo_workflows_capi_pivot_last_run_failed{template="capi-pivot-drill"}', values: 1+0x70 0+0x20}
      - {series: 'kube_cronjob_status_last_schedule_time{cronjob="capi-pivot-drill",namespace="a"}', values: 100+0x90}
      - {series: 'kube_cronjob_status_last_successful_time{cronjob="capi-pivot-drill",namespace="a"}', values: 50+0x90}
      - {series: 'kube_cronjob_status_last_schedule_time{cronjob="capi-pivot-drill",namespace="b"}', values: 100+0x90}
      - {series: 'kube_cronjob_status_last_successful_time{cronjob="capi-pivot-drill",namespace="b"}', values: 50+0x5 400+0x85}
    promql_expr_test:
      - {eval_time: 65m, expr: 'count(ALERTS{alertname="CapiPivotDrillFailed", alertstate="firing"})', exp_samples: [{labels: "{}", value: 2}]}
      - {eval_time: 65m, expr: 'count(ALERTS{alertname="CapiPivotRunFailed", alertstate="firing"})', exp_samples: []}
      - {eval_time: 80m, expr: 'count(ALERTS{alertname="CapiPivotDrillFailed", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}
  - name: a standby whose heartbeat stops, and one that keeps a Cluster back
    interval: 1m
    input_series:
      - {series: 'capi_pivot_standby_synced_timestamp_seconds{move="a"}', values: 0+60x10 600+0x40}
      - {series: 'capi_pivot_standby_synced_timestamp_seconds{move="b"}', values: 0+60x50}
      - {series: 'capi_pivot_standby_problems{move="b"}', values: 0+0x35 1+0x14}
    promql_expr_test:
      - {eval_time: 28m, expr: 'count(ALERTS{alertname="CapiPivotStandbyBehind", alertstate="firing"})', exp_samples: []}
      - {eval_time: 33m, expr: 'count(ALERTS{alertname="CapiPivotStandbyBehind", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}
      - {eval_time: 45m, expr: 'count(ALERTS{alertname="CapiPivotStandbyBehind", alertstate="firing"})', exp_samples: [{labels: "{}", value: 2}]}
