package io.millrace.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import io.millrace.chunk.BadInputException;
import io.millrace.preview.Proposal;
import io.millrace.preview.TimeChoice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "init",
    description = "Proposes a spec that stores every field of some sample files.")
final class InitCommand implements Callable<Integer> {
  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description = "Files or folders of JSON, CSV, TSV, Avro or Parquet; they may be compressed.")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = "--datasource",
      paramLabel = "NAME",
      description = "Default: the name of the file, or of the folder of several.")
  private @Nullable String datasource;

  @Option(
      names = "--topic",
      paramLabel = "TOPIC",
      description = "Propose a supervisor that reads such events from this Kafka topic.")
  private @Nullable String topic;

  @Option(
      names = "--time-column",
      paramLabel = "NAME",
      description = "The column with the events' time. Default: guessed.")
  private @Nullable String timeColumn;

  @Option(
      names = "--time-format",
      paramLabel = "FORMAT",
      description = "That column's format, such as millis or yyyyMMdd. Default: guessed.")
  private @Nullable String timeFormat;

  @Option(
      names = "--constant-time",
      paramLabel = "TIME",
      description = "Give every event this time, such as 2025-01-01.")
  private @Nullable String constantTime;

  @Override
  public Integer call() throws IOException {
    TimeChoice time = new TimeChoice(timeColumn, timeFormat, constantTime);
    ObjectNode source = InputFiles.asSource(files);
    Proposal proposal;
    try {
      proposal =
          Proposal.of(
              requireNonNullElse(datasource, stem()), source, Path.of("").toAbsolutePath(), time);
    } catch (BadInputException e) {
      throw new CommandException(
          "cannot read "
              + (files.size() == 1 ? files.get(0) : "the files")
              + ": "
              + e.getMessage());
    } catch (TimeChoice.NoTimeException e) {
      throw new CommandException(
          e.getMessage()
              + ". Name the column with --time-column NAME, and if need be --time-format FORMAT;"
              + " or give every event one time with --constant-time 2025-01-01");
    }
    proposal.notes().forEach(Messages::warn);
    PrettyJson.print(topic == null ? proposal.spec() : proposal.asSupervisor(topic));
    return 0;
  }

  private String stem() {
    Path first = files.get(0).toAbsolutePath().normalize();
    Path named = files.size() == 1 ? first : requireNonNullElse(first.getParent(), first);
    return Splitter.on('.')
        .omitEmptyStrings()
        .splitToStream(Objects.toString(named.getFileName(), ""))
        .findFirst()
        .orElse("events");
  }
}
