package io.millrace.cli;

import io.millrace.catalog.ParquetFiles;
import io.millrace.catalog.Recency;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "files",
    description =
        "Lists the Parquet files that hold a datasource's visible rows, as of one commit.")
final class FilesCommand implements Callable<Integer> {
  @Parameters(paramLabel = "DATASOURCE", description = "The name in the spec's dataSource.")
  private String datasource = "";

  @Option(names = "--sql", description = "Print a DuckDB query of those rows instead.")
  private boolean asSql;

  @Mixin private Target target = new Target();

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (target.isRemote()) {
      return target.call(
          api ->
              print(
                  api.get(
                      ApiClient.path("/millrace/v1/datasources/%s/files", datasource),
                      ParquetFiles.class)));
    }
    try (DeepStorage storage = LocalSettings.NONE.openStorage(target.dataDir())) {
      print(ParquetFiles.of(target.dataDir().catalog(storage, datasource), storage));
    }
    return 0;
  }

  private void print(ParquetFiles list) {
    if (list.publishedUntil() != null) {
      Messages.note(new Recency(datasource, list.publishedUntil()).note());
    }
    if (asSql) {
      System.out.println(list.sql());
    } else if (list.files().stream().anyMatch(file -> file.only() != null)) {
      throw new CommandException(
          "some files also hold rows that were replaced or dropped; use --sql, or first post a compact task for their intervals");
    } else {
      list.files().forEach(file -> System.out.println(file.location()));
    }
  }
}
