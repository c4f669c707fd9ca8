package io.millrace.writer;

import static io.millrace.fleet.testing.Readings.PERIOD;

import com.google.common.collect.Iterables;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.SegmentFile;
import io.millrace.columns.Json;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.testing.Readings;
import io.millrace.fleet.testing.StageDriver;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.LocalStorage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SortedSet;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.apache.commons.io.function.IORunnable;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A writer in its real topology, on storage that can fail for one datasource. */
abstract class WriterFixture {
  static final PipelineId HEALTHY = PipelineId.stream("healthy");
  static final PipelineId SICK = PipelineId.stream("sick");
  static final PipelineId JOB = new PipelineId("healthy", "job");
  static final Duration UNTIL_DUE = PERIOD.plusMillis(1_500);
  static final String PARKED = "segment building of sick";

  final AtomicInteger sickWrites = new AtomicInteger();
  volatile IORunnable beforeSickWrite = () -> {};
  Path deep;
  StageDriver driver;
  BuildThreads threads;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    deep = Files.createDirectories(folder.resolve("deep"));
    driver = new StageDriver(folder);
    DeepStorage storage = new Storage(new LocalStorage(deep));
    threads =
        new BuildThreads(
            new Log(),
            folder,
            new SegmentBuilder(
                storage, new Catalogs(storage), folder, driver.metrics, driver.clock, id -> true));
    driver.start(
        Topic.ROLLED_UP,
        context -> new WriterStage(context, threads, Duration.ofSeconds(1), driver.problems));
  }

  @AfterEach
  void stop() {
    driver.close();
    threads.close();
  }

  void awaitUploaded(PipelineId id, long events) {
    await(() -> driver.count(id, Counter.UPLOADED) == events);
  }

  /** The builders have threads of their own, so the set clock keeps pace with the real one. */
  void await(Callable<Boolean> condition) {
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .pollInSameThread()
        .until(
            () -> {
              driver.advance(Duration.ofMillis(100));
              return condition.call();
            });
  }

  void send(PipelineId id, String... events) {
    Readings.blocks(id, id.isJob() ? Deadline.NONE : deadline(), events).forEach(driver::send);
  }

  Deadline deadline() {
    return Deadline.endOfPeriod(driver.clock.millis(), PERIOD.toMillis());
  }

  List<SegmentFile> files(PipelineId id) {
    return driver.reports(id, Report.Held.class).stream()
        .flatMap(held -> held.files().stream())
        .toList();
  }

  Checkpoint checkpoint() {
    return Json.read(
        Iterables.getLast(driver.records(Topic.CHECKPOINTS)).value(), Checkpoint.class);
  }

  private final class Log implements BlockLog {
    @Override
    public void read(int partition, SortedSet<Long> offsets, BiConsumer<Long, ByteBuffer> blocks) {
      offsets.forEach(
          offset -> blocks.accept(offset, driver.inputAt(offset).payload().duplicate()));
    }

    @Override
    public String name() {
      return "rolled-up";
    }
  }

  private final class Storage implements DeepStorage {
    private final DeepStorage real;

    Storage(DeepStorage real) {
      this.real = real;
    }

    @Override
    public <T> T write(String path, Content<T> content) throws IOException {
      if (path.startsWith("sick/")) {
        IORunnable mishap = beforeSickWrite;
        sickWrites.incrementAndGet();
        mishap.run();
      }
      return real.write(path, content);
    }

    @Override
    public InputStream open(String path) throws IOException {
      return real.open(path);
    }

    @Override
    public List<String> list(String folder) throws IOException {
      return real.list(folder);
    }

    @Override
    public void delete(String path) throws IOException {
      real.delete(path);
    }

    @Override
    public int zipLevel() {
      return real.zipLevel();
    }
  }
}
