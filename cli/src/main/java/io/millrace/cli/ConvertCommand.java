package io.millrace.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.dialect.CompiledSpec;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "convert", description = "Prints a spec of any era in today's form.")
final class ConvertCommand implements Callable<Integer> {
  @Mixin private SpecFile specs = new SpecFile();

  @Override
  public Integer call() throws IOException {
    List<JsonNode> converted = specs.all().stream().map(CompiledSpec::json).toList();
    PrettyJson.print(converted.size() == 1 ? converted.get(0) : converted);
    return 0;
  }
}
