package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "tail",
    description = "Prints a datasource's rows as they are parsed, from now on, as JSON lines.")
final class TailCommand extends ApiCommand {
  @Parameters(paramLabel = "DATASOURCE", description = "The name in the spec's dataSource.")
  private String datasource = "";

  @Option(names = "--limit", paramLabel = "N", description = "Stop after this many rows.")
  private long limit = Long.MAX_VALUE;

  @Override
  void run(ApiClient api) throws IOException {
    try (BufferedReader lines =
        new BufferedReader(
            new InputStreamReader(
                api.open("GET", ApiClient.path("/millrace/v1/datasources/%s/tail", datasource), ""),
                UTF_8))) {
      // The first line is empty, and says that the fleet has found the end.
      lines.readLine();
      Messages.say("waiting for rows of " + datasource);
      OutputStream out = new StandardOutput();
      for (long left = limit; left > 0; ) {
        String line = lines.readLine();
        if (line == null) {
          throw new CommandException("the fleet has ended the connection");
        }
        if (!line.isEmpty()) {
          out.write((line + "\n").getBytes(UTF_8));
          left--;
        }
      }
    }
  }
}
