package io.millrace.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Validates a spec, and contacts nothing.")
final class CheckCommand implements Callable<Integer> {
  @Parameters(paramLabel = "SPEC", description = "A Druid ingestion spec.")
  private Path spec = Path.of("");

  @Override
  public Integer call() throws IOException {
    Messages.say("the spec of " + SpecFile.read(spec).pipeline().datasource() + " is valid");
    return 0;
  }
}
