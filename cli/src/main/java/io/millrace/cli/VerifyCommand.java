package io.millrace.cli;

import io.millrace.catalog.Manifests;
import io.millrace.catalog.Verification;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "verify",
    description =
        "Checks catalogs against deep storage, by opening every segment. Needs no broker.")
final class VerifyCommand implements Callable<Integer> {
  @Parameters(paramLabel = "DATASOURCE", description = "Default: all.")
  private List<String> datasources = new ArrayList<>();

  @Mixin private Target target = new Target();

  private int faults;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (target.isRemote()) {
      target.call(
          api ->
              chosen(List.of(api.get(ApiCommand.COORDINATOR + "/datasources", String[].class)))
                  .forEach(
                      name ->
                          show(
                              api.get(
                                  ApiClient.path("/millrace/v1/datasources/%s/verification", name),
                                  Verification.class))));
    } else {
      try (DeepStorage storage = LocalSettings.NONE.openStorage(target.dataDir())) {
        for (String name :
            chosen(datasources.isEmpty() ? new Manifests(storage).datasources() : List.of())) {
          show(Verification.of(name, storage));
        }
      }
    }
    if (faults > 0) {
      throw new CommandException(
          Summary.count(faults, "file is", "files are") + " not as the catalog says");
    }
    return 0;
  }

  private List<String> chosen(List<String> all) {
    if (datasources.isEmpty() && all.isEmpty()) {
      throw new CommandException("deep storage has no catalog");
    }
    return datasources.isEmpty() ? all : datasources;
  }

  private void show(Verification result) {
    if (result.commit() == 0) {
      throw new CommandException("no datasource is named " + result.datasource());
    }
    faults += result.faults().size();
    result.faults().forEach(Messages::error);
    Messages.say(
        "%s: checked %s with %s, counting those kept for a rollback, as of commit %d%s"
            .formatted(
                result.datasource(),
                Summary.count(result.files(), "file", "files"),
                Summary.count(result.rows(), "row", "rows"),
                result.commit(),
                result.orphans().isEmpty()
                    ? ""
                    : "; "
                        + Summary.count(result.orphans().size(), "upload is", "uploads are")
                        + " in no commit"));
  }
}
