package io.millrace.cli;

import io.millrace.control.TasksApi;
import io.millrace.dialect.CompiledSpec;
import io.millrace.fleet.ledger.Ledger;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "replay",
    description = "Runs a datasource's rejects through a mended spec. Each is stored at most once.")
final class ReplayCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "SPEC|DATASOURCE",
      description =
          "The mended spec, or a datasource to read each reject by its own stream's or job's spec.")
  private String subject = "";

  @Mixin private Target target = new Target();
  @Mixin private Summary summary = new Summary();

  @Override
  public Integer call() throws IOException, InterruptedException {
    boolean isFile = Files.isRegularFile(Path.of(subject)) || subject.endsWith(".json");
    String spec = isFile ? SpecFile.text(Path.of(subject)) : "";
    String datasource = isFile ? check(spec) : subject;
    summary.checkWritable();
    return target.call(
        api -> {
          TasksApi.Accepted accepted =
              api.post(
                  ApiClient.path("/millrace/v1/datasources/%s/rejects/replay", datasource),
                  spec,
                  TasksApi.Accepted.class);
          accepted.warnings().forEach(Messages::warn);
          String failure = api.follow(accepted.task()).errorMsg();
          Ledger ledger = api.ledger(accepted.task());
          summary.show(ledger);
          if (failure != null) {
            throw new CommandException(
                "the replay stored nothing, and the rejects stay as they were: " + failure);
          }
          if (ledger.read() == 0) {
            Messages.say(datasource + " has no rejects to replay");
          } else if (ledger.stored() == 0) {
            Messages.warn("the replay stored none of them");
          }
        });
  }

  /** Refuses a wrong spec before a fleet is started for it, and returns its datasource. */
  private static String check(String text) {
    return CompiledSpec.read(text, Path.of(""), LocalSettings.NONE.plugins())
        .pipeline()
        .datasource();
  }
}
