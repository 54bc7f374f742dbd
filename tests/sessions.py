"""Spark settings for the tests, whose tables are so small that a job's overhead is all of its cost."""

from pathlib import Path

#: For a JVM that lives for minutes, and shares its cores with another.
QUICK_JAVA = " ".join(
    [
        "-XX:TieredStopAtLevel=1",  # the optimising compiler would not repay its time
        "-XX:+UseSerialGC -Xms1g -Xmn600m -XX:MetaspaceSize=256m -XX:+UseTransparentHugePages",  # few collections
        "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote",  # Spark loads over 20,000 classes
    ]
)

FOR_TINY_TABLES = {
    "spark.sql.shuffle.partitions": "2",
    # Compiling and replanning take longer than these queries do.
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.subexpressionElimination.enabled": "false",
    "spark.sql.optimizer.runtime.bloomFilter.enabled": "false",
    "spark.sql.optimizer.dynamicPartitionPruning.enabled": "false",
    # PySpark would tell the JVM the Python line behind every column, for its error messages.
    "spark.python.sql.dataFrameDebugging.enabled": "false",
    # Spark would describe every plan for a UI that is off.
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.maxPlanStringLength": "0",
    "spark.ui.liveUpdate.period": "-1",
    "spark.sql.artifact.isolation.enabled": "false",  # no class loader for each session
    # Every sort, aggregate and broadcast would clear megabytes of memory for a few rows.
    "spark.buffer.pageSize": "256k",
    "spark.broadcast.blockSize": "128k",
    "spark.shuffle.spill.diskWriteBufferSize": "65536",
    "spark.buffer.size": "65536",
    "spark.sql.parquet.columnarReaderBatchSize": "256",
    "spark.shuffle.checksum.enabled": "false",
    "spark.shuffle.compress": "false",
}

#: The session that a test process shares.
SHARED_SESSION = FOR_TINY_TABLES | {
    "spark.master": "local[2]",
    "spark.driver.memory": "2g",
    "spark.driver.extraJavaOptions": QUICK_JAVA,
    "spark.python.daemon.module": "warm_daemon",
    "spark.executorEnv.PYTHONPATH": str(Path(__file__).parent),
}
