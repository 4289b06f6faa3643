"""Enrich a folder of XMI on a Spark cluster, into one Parquet table of XMI, rows and errors.

    spark-submit examples/spark_job.py examples/ctakes enriched.parquet
    spark-submit --files terms.bsv examples/spark_job.py hdfs:///xmi hdfs:///enriched --dictionary terms.bsv

Every executor needs cas-annotators installed. What `--files` sends is found by its bare name.
"""

import argparse
from pathlib import Path

from pyspark.sql import SparkSession

from cas_annotators import Settings
from cas_annotators.batch.spark import enrich_frame, read_files

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("source", help="a folder of XMI files")
parser.add_argument("target", help="a folder that does not exist yet")
parser.add_argument("--dictionary", type=Path, action="append", help="its path on the executors; repeatable")
parser.add_argument("--redo", action="store_true", help="first take out all that an earlier run added")
arguments = parser.parse_args()

spark = (
    SparkSession.builder.appName("cas-annotators")
    .config("spark.hadoop.fs.permissions.umask-mode", "077")  # the table holds the notes
    .config("spark.hadoop.fs.file.impl.disable.cache", True)  # one that spark-submit cached lacks that umask
    .config("spark.sql.parquet.columnarReaderBatchSize", 32)  # of whole files; the default is 4,096
    .getOrCreate()
)
files = read_files(spark, arguments.source)
enrich_frame(files, Settings(dictionary=arguments.dictionary, redo=arguments.redo)).write.parquet(arguments.target)

enriched = spark.read.parquet(arguments.target)
enriched.groupBy("status").count().show()
enriched.where("error IS NOT NULL").select("path", "error").show(truncate=False)
