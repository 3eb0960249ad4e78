# Prometheus fills in the templates here. The chart only replaces RELEASE_NAMESPACE.
groups:
  - name: halvard
    rules:
      - alert: HalvardNoLeader
        expr: absent(halvard_leader{namespace="RELEASE_NAMESPACE"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Halvard operator is leading, so no trial starts.
          description: The operator in RELEASE_NAMESPACE is down, cannot hold its Lease, or is not scraped.

      - alert: HalvardLoopErrors
        expr: sum by (namespace) (increase(halvard_study_errors_total{namespace="RELEASE_NAMESPACE"}[15m])) >= 3
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The Halvard operator keeps starting a study's loop again.
          description: The operator's log has the error, and the study shows the reason OperatorError.

      # The reason is looked up, not a label: ErrImagePull and ImagePullBackOff take turns, which would restart `for`.
      - alert: HalvardStudyWaiting
        expr: >-
          max by (namespace, study_namespace, study) (
            halvard_study_condition{namespace="RELEASE_NAMESPACE", condition="Waiting", reason!="SourceUnfinished"}
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            Study {{ $labels.study_namespace }}/{{ $labels.study }} is waiting:
            {{ range printf "halvard_study_condition{study_namespace=%q, study=%q, condition='Waiting'}"
            $labels.study_namespace $labels.study | query }}{{ .Labels.reason }}{{ end }}.
          description: &describe kubectl describe study {{ $labels.study }} --namespace {{ $labels.study_namespace }}

      - alert: HalvardStudyFailed
        expr: >-
          max by (namespace, study_namespace, study, reason) (
            halvard_study_condition{namespace="RELEASE_NAMESPACE", condition="Failed"}
          )
        labels: {severity: warning}
        annotations:
          summary: "Study {{ $labels.study_namespace }}/{{ $labels.study }} has failed: {{ $labels.reason }}."
          description: *describe

      # The last two lines of these two rules end the alert once the study is deleted or at rest.
      - alert: HalvardTrialsFailing
        expr: >-
          sum by (namespace, study_namespace, study) (
            delta(halvard_study_trials{namespace="RELEASE_NAMESPACE", phase="Failed"}[1h])
          ) >= 5
          > 0.25 * sum by (namespace, study_namespace, study) (
            delta(halvard_study_trials{phase=~"Succeeded|Pruned|Failed"}[1h])
          )
          and on (study_namespace, study) halvard_study_parallelism
          unless on (study_namespace, study) halvard_study_condition{condition=~"Complete|Failed|Suspended"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            Study {{ $labels.study_namespace }}/{{ $labels.study }} had {{ printf "%.0f" $value }} trials fail in the
            last hour.
          description: *describe

      - alert: HalvardTrialsRepeated
        expr: >-
          sum by (namespace, study_namespace, study) (
            increase(halvard_study_repeats_total{namespace="RELEASE_NAMESPACE"}[1h])
          ) >= 3
          > 0.25 * sum by (namespace, study_namespace, study) (
            delta(halvard_study_trials{phase=~"Succeeded|Pruned|Failed"}[1h])
          )
          and on (study_namespace, study) halvard_study_parallelism
          unless on (study_namespace, study) halvard_study_condition{condition=~"Complete|Failed|Suspended"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            Study {{ $labels.study_namespace }}/{{ $labels.study }} had to repeat {{ printf "%.0f" $value }} runs in the
            last hour.
          description: *describe
