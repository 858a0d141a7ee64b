# Set the masked variable OPENAI_API_KEY, and the variable TWENTYFOLD_PACKAGE to what pip installs
# Twentyfold from, such as git+https://HOST/OWNER/twentyfold@COMMIT.
gate:
  image: python:3.12
  timeout: 1h
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  before_script:
    # It confines the service where the runner allows namespaces. Elsewhere Landlock does.
    - apt-get update -qq && apt-get install -y -qq bubblewrap
    - pip install -r requirements.txt "${TWENTYFOLD_PACKAGE:?}"
  script:
    - |
      target="$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"  # The baseline is read from there.
      git fetch --depth 1 origin "+refs/heads/$target:refs/remotes/origin/$target"
      case ",$CI_MERGE_REQUEST_LABELS," in *,accept-task-changes,*) set -- --accept-task-changes ;; esac
      twentyfold ci --baseline baseline.jsonl.gz "$@" --summary answer/summary.md --junit answer/junit.xml
  artifacts:
    when: always
    expose_as: The answer of the gate
    paths: [answer/summary.md]
    reports:
      junit: answer/junit.xml
