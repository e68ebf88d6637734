echo ok > answer.txt
