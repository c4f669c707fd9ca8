package io.millrace.control.query;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.millrace.columns.Json;
import io.millrace.fleet.settings.FleetSettings;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Runs one query at a time in a {@link QueryWorker}, and ends that process if it passes a limit.
 *
 * <p>DuckDB's own limits would not do: it neither counts the memory of long strings and lists, nor
 * stops in the middle of a function.
 */
final class QueryProcess implements AutoCloseable {
  private static final Duration IDLE = Duration.ofMinutes(5);
  private static final long WATCH_MILLIS = 5;
  private static final Pattern SHARED_OPTION =
      Pattern.compile("--add-.*|-D(user|file)\\..*|-XX:SharedArchiveFile=.*");

  /** What the clients of deep storage may go by. Some are secrets, and so no options. */
  private static final Pattern CLIENT_PROPERTY =
      Pattern.compile("(aws|javax\\.net|jdk\\.net|https?|hadoop|java\\.security)\\..*");

  private final FleetSettings settings;
  private final Path folder;
  private final Lock turn = new ReentrantLock(true);
  private volatile @Nullable Process worker;
  private final Stopwatch idle = Stopwatch.createStarted();

  QueryProcess(FleetSettings settings) {
    this.settings = settings;
    folder = settings.stateDir().toAbsolutePath().resolve("query");
  }

  QueryWorker.Reply run(QueryWorker.Request request) throws IOException, InterruptedException {
    if (!turn.tryLock(settings.query().timeLimit().toMillis(), TimeUnit.MILLISECONDS)) {
      return QueryWorker.Reply.of(
          QueryWorker.Outcome.UNAVAILABLE, "other queries are running; try again");
    }
    boolean reusable = false;
    try {
      Process running = worker;
      running = running != null && running.isAlive() ? running : start();
      send(running, request);
      String excess = watch(running);
      if (excess != null) {
        return QueryWorker.Reply.of(QueryWorker.Outcome.REFUSED, excess);
      }
      QueryWorker.Reply reply =
          QueryWorker.Reply.read(new DataInputStream(running.getInputStream()));
      // What one query leaves behind must not count against the next.
      reusable = usedMib(running) < settings.query().memoryMib() / 2;
      return reply;
    } finally {
      if (!reusable) {
        close();
      }
      idle.reset().start();
      turn.unlock();
    }
  }

  void stopIfIdle() {
    if (turn.tryLock()) {
      try {
        if (idle.elapsed().compareTo(IDLE) > 0) {
          close();
        }
      } finally {
        turn.unlock();
      }
    }
  }

  @Override
  public void close() {
    Process ending = worker;
    worker = null;
    if (ending != null) {
      ending.destroyForcibly().onExit().join();
      FileUtils.deleteQuietly(folder.toFile());
    }
  }

  /** Waits for the reply to begin, or returns why it must not. */
  private @Nullable String watch(Process running) throws IOException, InterruptedException {
    FleetSettings.Query limits = settings.query();
    Stopwatch ran = Stopwatch.createStarted();
    String tooLarge =
        "the query needs over " + limits.memoryMib() + " MiB (millrace.query.memory-mib)";
    while (running.getInputStream().available() == 0) {
      if (running.waitFor(WATCH_MILLIS, TimeUnit.MILLISECONDS)) {
        return running.exitValue() == QueryWorker.OUT_OF_HEAP
            ? tooLarge
            : "the query ended its process, with the status " + running.exitValue();
      }
      if (usedMib(running) > limits.memoryMib()) {
        return tooLarge;
      }
      if (ran.elapsed().compareTo(limits.timeLimit()) > 0) {
        return "the query ran for over "
            + limits.timeLimit().toSeconds()
            + " s (millrace.query.time-limit)";
      }
    }
    return null;
  }

  /** Without the segments that it has mapped. Only Linux tells. */
  private static long usedMib(Process process) {
    try (Stream<String> lines =
        Files.lines(Path.of("/proc", String.valueOf(process.pid()), "status"))) {
      return lines
              .filter(line -> line.startsWith("RssAnon:"))
              .mapToLong(line -> Long.parseLong(StringUtils.getDigits(line)))
              .sum()
          >> 10;
    } catch (IOException | UncheckedIOException e) {
      return 0;
    }
  }

  private Process start() throws IOException {
    FileUtils.deleteDirectory(folder.toFile());
    Files.createDirectories(folder);
    List<String> command =
        Lists.newArrayList(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(SHARED_OPTION.asMatchPredicate())
        .forEach(command::add);
    command.addAll(
        List.of(
            "-Xmx" + settings.query().memoryMib() / 3 + "m",
            "-XX:+UseSerialGC",
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:-UsePerfData",
            "-Xlog:disable",
            "-XX:+DisplayVMOutputToStderr",
            "-XX:+SuppressFatalErrorMessage",
            "-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider",
            "-Dslf4j.internal.verbosity=WARN",
            "-Djava.io.tmpdir=" + folder,
            "-cp",
            classPath(),
            QueryWorker.class.getName()));
    Process started =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    worker = started;
    send(
        started,
        new QueryWorker.Setup(
            settings.deepStorage(),
            settings.storage(),
            settings.pluginsDir().map(Path::toString).orElse(null),
            settings.query().memoryMib() / 2,
            Maps.filterKeys(
                Maps.fromProperties(System.getProperties()),
                CLIENT_PROPERTY.asMatchPredicate()::test),
            settings.realtime().tls().caFile().map(Path::toString).orElse(null),
            settings.query().timeLimit().toMillis()));
    return started;
  }

  /** The command's jar names its libraries. A service's are in these folders beside its jar. */
  private static String classPath() {
    Path jar = Path.of(System.getProperty("java.class.path")).toAbsolutePath();
    return Stream.of("app", "lib/main", "lib/boot")
        .map(name -> File.pathSeparator + jar.resolveSibling(name) + "/*")
        .collect(Collectors.joining("", jar.toString(), ""));
  }

  private static void send(Process process, Record message) throws IOException {
    process.getOutputStream().write(Json.write(message));
    process.getOutputStream().write('\n');
    process.getOutputStream().flush();
  }
}
