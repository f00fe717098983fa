# One copy of the model for each process. Options of `accelerate launch` override these settings.
compute_environment: LOCAL_MACHINE
# Also on a machine without a GPU, where the job uses the CPU: MULTI_CPU starts a single process unless it is given MPI.
distributed_type: MULTI_GPU
gpu_ids: all
num_processes: 2
num_machines: 1
machine_rank: 0
rdzv_backend: static
same_network: true
# The job chooses its precision itself.
mixed_precision: 'no'
use_cpu: false
