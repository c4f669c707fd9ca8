package io.millrace.control.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.catalog.Recency;
import io.millrace.columns.Json;
import io.millrace.fleet.protocol.RealtimeServer;
import io.millrace.fleet.stage.Problems;
import io.millrace.plugin.Plugins;
import io.millrace.query.LiveSource;
import io.millrace.query.Queries;
import io.millrace.query.QueryException;
import io.millrace.query.output.OutputFormat;
import io.millrace.query.output.Printer;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.StorageProvider;
import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.output.ThresholdingOutputStream;
import org.apache.commons.io.output.UnsynchronizedByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/** The process that runs queries. It reads its setup and then each request as a line of JSON. */
public final class QueryWorker {
  /** The status of a JVM that has run out of heap. */
  static final int OUT_OF_HEAP = 3;

  private static final int MAX_RESULT_MIB = 32;

  /** It goes through a pipe, since the options may hold secrets. */
  record Setup(
      String deepStorage,
      Map<String, String> options,
      @Nullable String pluginsDir,
      long memoryMib,
      Map<String, String> properties,
      @Nullable String caFile,
      long timeLimitMillis) {}

  /** With no servers, it reads only what is published. */
  record Request(String sql, OutputFormat format, long limit, List<RealtimeServer> servers) {}

  enum Outcome {
    WHOLE,
    TRUNCATED,
    REFUSED,
    UNAVAILABLE
  }

  /** The body is the result, or else the reason. */
  record Reply(Outcome outcome, List<Recency> publishedOnly, byte[] body) {
    static Reply of(Outcome outcome, String reason) {
      return new Reply(outcome, List.of(), reason.getBytes(UTF_8));
    }

    static Reply read(DataInputStream in) throws IOException {
      return new Reply(
          Outcome.valueOf(in.readUTF()),
          List.of(Json.read(IOUtils.toByteArray(in, in.readInt()), Recency[].class)),
          IOUtils.toByteArray(in, in.readInt()));
    }

    void write(DataOutputStream out) throws IOException {
      out.writeUTF(outcome.name());
      for (byte[] part : List.of(Json.write(publishedOnly), body)) {
        out.writeInt(part.length);
        out.write(part);
      }
      out.flush();
    }
  }

  private QueryWorker() {}

  public static void main(String[] args) throws IOException {
    DataOutputStream out = new DataOutputStream(System.out);
    System.setOut(System.err);
    // At its finer levels, the JDK's HTTP client would log the realtime servers' tokens.
    Logger.getLogger("").setLevel(Level.OFF);
    // With its parent gone, nothing would hold it to its limits.
    ProcessHandle.current()
        .parent()
        .ifPresent(
            parent -> {
              var unused = parent.onExit().thenRun(() -> Runtime.getRuntime().halt(1));
            });
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    Setup setup = Json.read(in.readLine().getBytes(UTF_8), Setup.class);
    setup.properties.forEach(System::setProperty);
    List<ClassLoader> plugins =
        Plugins.in(Optional.ofNullable(setup.pluginsDir).map(Path::of)).loaders();
    try (DeepStorage storage = StorageProvider.open(setup.deepStorage, setup.options, plugins)) {
      Queries queries = Queries.confined(storage, setup.memoryMib);
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        answer(queries, setup, Json.read(line.getBytes(UTF_8), Request.class)).write(out);
      }
    }
  }

  private static Reply answer(Queries queries, Setup setup, Request request) {
    try {
      RealtimeClient live =
          new RealtimeClient(
              request.servers,
              setup.caFile == null ? null : Path.of(setup.caFile),
              Duration.ofMillis(setup.timeLimitMillis));
      return live.retrying(() -> attempt(queries, request, live));
    } catch (IOException | UncheckedIOException e) {
      return Reply.of(Outcome.UNAVAILABLE, Problems.describe(e));
    } catch (RuntimeException e) {
      return Reply.of(
          Outcome.REFUSED,
          e instanceof QueryException ? String.valueOf(e.getMessage()) : Problems.describe(e));
    }
  }

  private static Reply attempt(Queries queries, Request request, LiveSource live)
      throws IOException {
    // Unlike the JDK's, it grows without copying.
    UnsynchronizedByteArrayOutputStream result =
        UnsynchronizedByteArrayOutputStream.builder().get();
    OutputStream bounded =
        new ThresholdingOutputStream(
            MAX_RESULT_MIB << 20,
            stream -> {
              throw new QueryException(
                  "the result is over "
                      + MAX_RESULT_MIB
                      + " MiB; ask for fewer rows, or use `millrace query` without --url");
            },
            stream -> result);
    Printer printer = request.format.open(bounded);
    Queries.Outcome outcome = queries.run(request.sql, request.limit, printer, live);
    printer.close();
    return new Reply(
        outcome.truncated() ? Outcome.TRUNCATED : Outcome.WHOLE,
        outcome.publishedOnly(),
        result.toByteArray());
  }
}
