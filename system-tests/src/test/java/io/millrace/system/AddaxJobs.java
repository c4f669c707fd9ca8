package io.millrace.system;

import io.millrace.ingest.Ingested;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Writes Addax jobs. Their parts are JSON with single quotes, and a backquote is a single quote.
 */
final class AddaxJobs {
  static final String PRINT = plugin("streamwriter", "'print':true");

  private AddaxJobs() {}

  static String plugin(String name, String parameters) {
    return "{'name':'%s','parameter':{%s}}".formatted(name, parameters);
  }

  static String job(String setting, String reader, String writer, String... transformers) {
    return Ingested.json(
            "{'job':{'setting':{%s},'content':[{'reader':%s,'writer':%s,'transformer':[%s]}]}}"
                .formatted(setting, reader, writer, String.join(",", transformers)))
        .replace('`', '\'');
  }

  static Ran run(Path folder, String job, String... options) throws IOException {
    Path file = Files.writeString(folder.resolve("job.json"), job);
    return Ran.millrace(
        folder, Stream.concat(Stream.of("run", file), Stream.of(options)).toArray());
  }

  static String connection(Database database, String rest) {
    return "'username':'%s','connection':[{'jdbcUrl':'%s',%s}]"
        .formatted(database.user(), database.url(), rest);
  }
}
