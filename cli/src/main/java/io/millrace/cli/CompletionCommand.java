package io.millrace.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
    name = "completion",
    description = "Prints a script for bash or zsh. Use it with: source <(millrace completion)")
final class CompletionCommand implements Runnable {
  @Override
  public void run() {
    System.out.print(AutoComplete.bash("millrace", Main.commands("")));
    System.out.flush();
  }
}
