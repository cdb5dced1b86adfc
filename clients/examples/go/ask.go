// Usage: ask USER_ID. Prints three restaurants for a person, and when each is open.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"

	maitre "maitre/v1"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: ask USER_ID")
	}
	address := os.Getenv("MAITRE_SERVER")
	if address == "" {
		address = "127.0.0.1:7470"
	}
	// With pings, a call to a server that has frozen fails instead of waiting for its deadline.
	pings := keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 20 * time.Second}
	connection, err := grpc.Dial(address, grpc.WithInsecure(), grpc.WithKeepaliveParams(pings))
	if err != nil {
		log.Fatal(err)
	}
	defer connection.Close()
	client := maitre.NewPredictionServiceClient(connection)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()

	picks, err := client.Recommend(ctx, &maitre.RecommendRequest{UserId: os.Args[1], Limit: 3})
	if err != nil {
		log.Fatal(err)
	}
	for _, pick := range picks.Recommendations {
		week, err := client.PredictHours(ctx, &maitre.PredictHoursRequest{BusinessId: pick.BusinessId})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %s\n", week.Name, week.OpeningHours)
	}
}
