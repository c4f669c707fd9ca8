package io.millrace.system;

import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A real server that a module's tests start, in a JVM with that module's class path. It prints its
 * addresses.
 */
final class ModuleServer implements AutoCloseable {
  private final Process process;
  private final BufferedReader answers;

  ModuleServer(String module, String mainClass, Path folder) throws IOException {
    Path target = Checkout.ROOT.resolve(module).resolve("target");
    String classPath =
        String.join(
            File.pathSeparator,
            target.resolve("test-classes").toString(),
            target.resolve("classes").toString(),
            Files.readString(target.resolve("class-path")));
    process =
        Checkout.java(
                "-Xmx1g",
                "-Dhost=127.0.0.1",
                "-Dzookeeper.admin.enableServer=false",
                "-Dtest.build.data.basedirectory=" + folder,
                "-cp",
                classPath,
                mainClass,
                Files.createDirectories(folder).toString())
            .directory(target.getParent().toFile())
            .redirectError(
                Files.createDirectories(Path.of("target/logs"))
                    .resolve(folder.getFileName() + ".log")
                    .toFile())
            .start();
    answers = process.inputReader();
  }

  String answer() throws IOException {
    return requireNonNull(answers.readLine(), "the server has ended; see target/logs");
  }

  /** Solr stops if it runs, and starts if it does not. Returns its new address. */
  String toggle() throws IOException {
    process.getOutputStream().write('\n');
    process.getOutputStream().flush();
    return answer();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
