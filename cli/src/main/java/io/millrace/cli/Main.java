package io.millrace.cli;

import com.google.common.collect.ImmutableList;
import io.millrace.chunk.BadInputException;
import io.millrace.fleet.admin.NotPublishedException;
import io.millrace.fleet.stage.Problems;
import io.millrace.query.QueryException;
import io.millrace.spec.SpecException;
import io.quarkus.runtime.annotations.QuarkusMain;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.kafka.common.KafkaException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The entry point. Only {@code serve} starts Quarkus, so the other commands answer quickly. */
@QuarkusMain
@Command(
    name = "millrace",
    description = "Ingests events into Apache Druid segments.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Main.Version.class)
public final class Main {
  private static final ImmutableList<Class<?>> COMMANDS =
      ImmutableList.of(
          CheckCommand.class,
          ConvertCommand.class,
          InitCommand.class,
          PreviewCommand.class,
          MorphlineCommand.class,
          RunCommand.class,
          ServeCommand.class,
          DumpCommand.class,
          QueryCommand.class,
          FilesCommand.class,
          StatusCommand.class,
          TailCommand.class,
          TaskCommands.Submit.class,
          TaskCommands.Sample.class,
          TaskCommands.class,
          SupervisorCommand.class,
          SegmentCommands.Datasources.class,
          SegmentCommands.Segments.class,
          SegmentCommands.Drop.class,
          SegmentCommands.Retention.class,
          SegmentCommands.Rollback.class,
          SegmentCommands.Adopt.class,
          SegmentCommands.Catalog.class,
          VerifyCommand.class,
          RejectsCommand.class,
          SmokeTestCommand.class,
          CompletionCommand.class);

  private Main() {}

  public static void main(String[] args) {
    CommandLine commands =
        commands(args.length == 0 ? "" : args[0])
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExecutionExceptionHandler((failure, command, parsed) -> explain(failure));
    if (args.length == 0 || !args[0].equals("serve")) {
      // These commands say what a user needs to hear themselves.
      System.setProperty("slf4j.provider", "org.slf4j.helpers.NOP_FallbackServiceProvider");
      System.setProperty("slf4j.internal.verbosity", "WARN");
      // Without Quarkus, its log manager would keep every trace record, and a JDBC driver makes one
      // for each value.
      Logger.getLogger("").setLevel(Level.WARNING);
    }
    System.exit(commands.execute(args));
  }

  /** With only the named command if there is one, since reading all their options takes a while. */
  static CommandLine commands(String name) {
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(each -> each.getAnnotation(Command.class).name().equals(name))
            .toList();
    CommandLine commands = new CommandLine(new Main());
    (named.isEmpty() ? COMMANDS : named).forEach(commands::addSubcommand);
    return commands;
  }

  private static int explain(Exception failure) throws Exception {
    if (failure instanceof StandardOutput.ClosedException) {
      return CommandLine.ExitCode.OK;
    }
    if (failure instanceof SpecException) {
      Messages.error("the spec is refused. " + failure.getMessage());
    } else if (failure instanceof QueryException) {
      Messages.errorLines(failure.getMessage());
    } else if (failure instanceof CommandException
        || failure instanceof BadInputException
        || failure instanceof NotPublishedException) {
      Messages.error(String.valueOf(failure.getMessage()));
    } else if (failure instanceof IOException
        || failure instanceof UncheckedIOException
        || failure instanceof IllegalArgumentException
        || failure instanceof KafkaException) {
      Messages.error(Problems.describe(failure));
    } else {
      throw failure;
    }
    return CommandLine.ExitCode.SOFTWARE;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"millrace " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
