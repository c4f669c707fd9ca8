package io.millrace.writer.uploads;

import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.catalog.SegmentFile;
import io.millrace.columns.Interval;
import io.millrace.columns.Rows;
import io.millrace.partition.Divider;
import io.millrace.segment.Shard;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The segments of one interval that are uploaded together, or else deleted again. */
public final class Uploads implements Divider.Target {
  private static final Logger LOG = LoggerFactory.getLogger(Uploads.class);

  private final DeepStorage storage;
  private final MeterRegistry metrics;
  private final String datasource;
  private final Interval interval;
  private final SegmentFile.Copy parquet;
  private final Runnable checkCancelled;
  private final List<SegmentFile> files = new ArrayList<>();

  /** Makes the segments. */
  public interface Work {
    void writeTo(Divider.Target target) throws IOException;
  }

  public Uploads(
      DeepStorage storage,
      MeterRegistry metrics,
      String datasource,
      Interval interval,
      SegmentFile.Copy parquet,
      Runnable checkCancelled) {
    this.parquet = parquet;
    this.storage = storage;
    this.metrics = metrics;
    this.datasource = datasource;
    this.interval = interval;
    this.checkCancelled = checkCancelled;
  }

  public static void delete(DeepStorage storage, List<SegmentFile> files) {
    for (SegmentFile file : files) {
      try {
        SegmentFile.delete(storage, file.path());
      } catch (IOException | RuntimeException e) {
        LOG.warn("cannot delete the unpublished upload {}", file.path(), e);
      }
    }
  }

  public List<SegmentFile> of(Work work) throws IOException {
    try {
      work.writeTo(this);
      return files;
    } catch (IOException | RuntimeException e) {
      delete(storage, files);
      throw e;
    }
  }

  @Override
  public void write(Rows sorted, @Nullable Shard shard) throws IOException {
    checkCancelled.run();
    long began = System.nanoTime();
    files.add(SegmentFile.upload(storage, datasource, interval, sorted, shard, parquet));
    metrics.timer("millrace.segment.upload").record(Duration.ofNanos(System.nanoTime() - began));
  }
}
