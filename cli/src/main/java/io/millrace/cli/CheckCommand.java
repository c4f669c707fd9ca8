package io.millrace.cli;

import io.millrace.dialect.MaintenanceSpec;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "check", description = "Validates a spec, and contacts nothing.")
final class CheckCommand implements Callable<Integer> {
  @Mixin private SpecFile specs = new SpecFile();

  @Override
  public Integer call() throws IOException {
    Optional<MaintenanceSpec> chore = MaintenanceSpec.read(specs.text(), Messages::warn);
    if (chore.isPresent()) {
      Messages.say("the task for " + chore.get().datasource() + " is valid");
      return 0;
    }
    specs
        .all()
        .forEach(spec -> Messages.say("the spec of " + spec.pipeline().datasource() + " is valid"));
    return 0;
  }
}
