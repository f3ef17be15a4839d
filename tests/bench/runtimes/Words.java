// SPDX-License-Identifier: MIT
// Counts and sorts made-up words: allocation, hashing, interfaces and lambdas, under a JIT compiler.
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

public class Words {
    public static void main(String[] arguments) {
        long sum = 0;
        for (int round = 0; round < 40; round++) {
            Map<String, Integer> counts = new HashMap<>();
            for (int i = 0; i < 200000; i++) {
                counts.merge(Integer.toString((i * 7919 + round) % 50021, 36), 1, Integer::sum);
            }
            List<String> words = new ArrayList<>(counts.keySet());
            words.sort(String::compareTo);
            sum += String.join(" ", words).hashCode();
        }
        System.out.println(sum);
    }
}
