# Generated from operator/halvard/api by `python -m halvard.api.generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: trials.halvard.dev
spec:
  group: halvard.dev
  scope: Namespaced
  names:
    kind: Trial
    listKind: TrialList
    plural: trials
    singular: trial
    categories:
    - halvard
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Study
      type: string
      jsonPath: .metadata.labels.halvard\.dev/study
    - name: Number
      type: integer
      jsonPath: .spec.number
    - name: Phase
      type: string
      jsonPath: .status.phase
    - name: Score
      type: number
      jsonPath: .status.score
    - name: Resource
      type: number
      jsonPath: .status.resource
    - name: Revision
      type: integer
      jsonPath: .spec.revision
    - name: Reason
      type: string
      jsonPath: .status.reason
    - name: Worker
      type: string
      jsonPath: .status.worker
      priority: 1
    - name: Params
      type: string
      jsonPath: .spec.params
      priority: 1
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        type: object
        description: One set of settings that a study has tried. The operator creates these.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            type: object
            description: What is tried.
            properties:
              number:
                type: integer
                description: Its place in the study, from 0.
              revision:
                type: integer
                description: The revision of the study that it belongs to, which the label `halvard.dev/revision`
                  repeats.
                default: 1
              program:
                type: string
                description: A digest of the fields that a new revision would change.
              params:
                type: object
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                description: Its settings. Inactive conditional parameters are left out.
              resource:
                type: number
                description: The resource that its first run was given.
              floor:
                type: number
                description: The step before which it is not compared with others.
              bracket:
                type: integer
                description: The group of trials that it competes with, under `halving`, `hyperband` and `pbt`.
              parent:
                type: object
                description: The trial whose checkpoint it started from, under `pbt`.
                properties:
                  trial:
                    type: integer
                    description: Its number.
                  step:
                    type: integer
                    description: The step of that checkpoint.
                required:
                - trial
                - step
              origin:
                type: string
                description: 'Under sampler `llm`: `llm` if the model proposed it, or else why the default sampler
                  did.'
            required:
            - number
            - params
            x-kubernetes-validations:
            - rule: self == oldSelf
              message: cannot change, as it records what was tried
          status:
            type: object
            description: How the trial went.
            properties:
              phase:
                type: string
                enum:
                - Pending
                - Running
                - Paused
                - Succeeded
                - Pruned
                - Failed
                description: The state in one word. Only a `Succeeded` trial has a full result.
                default: Pending
              reason:
                type: string
                description: Why it was pruned, failed, is run again or lacks some metrics, in one word.
              message:
                type: string
                description: The same in full, with a failed trial's last output.
              metrics:
                type: object
                additionalProperties:
                  type: number
                description: 'Its metrics at `resource`, or at its best step under `aggregate: best`. With `instances`,
                  their means over those run so far. Values that are not finite are left out.'
              score:
                type: number
                description: Its value of the first objective, once it has succeeded.
              resource:
                type: number
                description: The step that it has reached, or how many instances it has run.
              start:
                type: integer
                description: The step at which it was last paused, under `resume`.
              target:
                type: number
                description: The resource that its latest run was given.
              attempt:
                type: integer
                description: Goes up each time that a run has to be repeated.
                default: 1
              rungs:
                type: array
                items:
                  type: object
                  description: The exact result on which the trial was judged at one level of the resource.
                  properties:
                    resource:
                      type: number
                      description: The level.
                    metrics:
                      type: object
                      additionalProperties:
                        type: number
                      description: The objectives and constrained metrics there.
                  required:
                  - resource
                  - metrics
                description: Its results at the rungs that it has reached.
              instances:
                type: array
                items:
                  type: object
                  additionalProperties:
                    type: number
                description: The objectives and constrained metrics on each instance that it has run, in their order.
              curve:
                type: object
                description: The first objective by step, thinned to at most 100 points and rounded to six digits.
                properties:
                  steps:
                    type: array
                    items:
                      type: number
                    description: The steps, rising.
                  values:
                    type: array
                    items:
                      type: number
                    description: The value at each.
              worker:
                type: string
                description: The pod or process of its latest run.
              startTime:
                type: string
                description: When it first ran.
              completionTime:
                type: string
                description: When it ended.
              seconds:
                type: number
                description: How long its runs have taken together.
                default: 0
              joules:
                type: number
                description: The energy that its runs have used together.
                default: 0
              energySource:
                type: string
                description: 'Where that figure came from: any of `NVML`, `RAPL` and `estimate`, joined by `+`.'
              output:
                type: string
                description: The end of its output.
            default: {}
        required:
        - spec
