# On top of compose.yaml: the vision service and vLLM, sharing one GPU.

x-torch: &torch
  build: {context: .., dockerfile: docker/Dockerfile, args: {EXTRAS: --extra torch}}
  init: true
  volumes: ["models:/models"]

x-gpu: &gpu
  restart: unless-stopped
  deploy:
    resources:
      reservations:
        devices:
          - {driver: nvidia, device_ids: ["${GPU_DEVICE_ID:-0}"], capabilities: [gpu]}

x-health: &health
  interval: 10s
  timeout: 5s
  retries: 6
  start_period: 15m

services:
  # The only service that reaches the internet.
  models:
    <<: *torch
    command: [folioflow, models, pull]

  vllm:
    <<: *gpu
    build: {context: ., dockerfile: vllm.Dockerfile}
    command:
      - PaddlePaddle/PaddleOCR-VL-1.6
      - --revision=c5630abae1d940eafe0697512a0325494b02ab42
      - --code-revision=c5630abae1d940eafe0697512a0325494b02ab42
      - --port=8000
      - --gpu-memory-utilization=${VLLM_MEMORY_SHARE:-0.6}
      - --max-model-len=8192
      - --max-num-seqs=${VLLM_SEQUENCES:-128}
      - --max-num-batched-tokens=${VLLM_BATCHED_TOKENS:-16384}
      - --no-enable-prefix-caching
      - --mm-processor-cache-gb=0
      - --trust-remote-code
    environment:
      HF_HUB_OFFLINE: "1"
    shm_size: 4gb
    volumes: ["models:/models", "vllm-cache:/home/folioflow/.cache"]
    depends_on:
      models: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD, python3, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health')"]

  vision:
    <<: [*torch, *gpu]
    command: [folioflow, vision, --host, 0.0.0.0]
    environment:
      HF_HUB_OFFLINE: "1"
      FOLIOFLOW_DEVICE: cuda
      FOLIOFLOW_GPU_PRESET: ${FOLIOFLOW_GPU_PRESET:-24}
    # vLLM measures the card as it starts, so it goes first.
    depends_on:
      vllm: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8090/ready')"]

  worker:
    environment:
      FOLIOFLOW_VLM_URL: http://vllm:8000/v1
      FOLIOFLOW_VISION_URL: http://vision:8090
    depends_on:
      vision: {condition: service_healthy}

volumes:
  models:
  vllm-cache:
